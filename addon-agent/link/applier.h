#pragma once

#include <set>
#include <string>

#include "addon-agent/link/ledger.h"
#include "addon-agent/link/work_policy.h"
#include "api/fleet.pb.h"
#include "kube/discovery.h"

namespace berth::addon_agent {

// Makes the cluster match a work. It deletes only what the ledger shows that it created. For use
// by one thread.
class Applier {
 public:
  Applier(kube::Client& client, Ledger& ledger)
      : client_(client), ledger_(ledger), discovery_(client) {}

  // Applies each manifest and, if all went well, removes what earlier versions delivered besides.
  v1::WorkReport Apply(const v1::Work& work);

  // Removes what the work delivered. `spec` is its last spec, or null if that is not known.
  Status Remove(const std::string& work, const Json& spec);

 private:
  Result<kube::Ref> Locate(const Json& manifest);
  Status ApplyObject(const std::string& work, Json manifest, const kube::Ref& ref,
                     const ObjectPolicy& policy, Deliveries& deliveries);
  Status EnsureNamespace(const std::string& name);
  // Removes the objects other than `kept`, and drops them from `deliveries`.
  Status Prune(const std::string& work, const Json& spec, const std::set<ObjectId>& kept,
               Deliveries& deliveries);
  Status RemoveObject(const std::string& work, const Json& spec, const ObjectId& id,
                      const Delivery& delivery);
  Result<bool> HoldsObjects(const Json& crd);

  kube::Client& client_;
  Ledger& ledger_;
  kube::Discovery discovery_;
};

}  // namespace berth::addon_agent
