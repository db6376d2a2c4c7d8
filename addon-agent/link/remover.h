#pragma once

#include <map>
#include <set>
#include <string>

#include "addon-agent/link/ledger.h"
#include "kube/discovery.h"

namespace berth::addon_agent {

// Deletes what works no longer want, and only what the ledger shows that the link created. Each
// call returns the name of an object that has yet to go, or nothing once all have. For use by one
// thread.
class Remover {
 public:
  Remover(kube::Client& client, Ledger& ledger)
      : client_(client), ledger_(ledger), discovery_(client) {}

  // Removes the objects other than `kept`, and updates `deliveries`, which the caller saves.
  Result<std::string> Prune(const std::string& work, const Json& spec,
                            const std::set<ObjectId>& kept, Deliveries& deliveries);

  // Removes all that the work delivered, and its record. `spec` is null if it is not known.
  Result<std::string> RemoveWork(const std::string& work, const Json& spec);

 private:
  Status NoteOrphans(const Json& spec, Deliveries& deliveries);
  // Whether nothing of the object is left to wait for.
  Result<bool> RemoveObject(const std::string& work, const Json& spec, const ObjectId& id,
                            const Delivery& delivery);
  Result<bool> HoldsObjects(const Json& crd);
  Result<bool> HasPods(const std::string& ns, const std::string& owner_uid);

  kube::Client& client_;
  Ledger& ledger_;
  kube::Discovery discovery_;
  // By UID: when this process deleted objects that are not known to be gone.
  std::map<std::string, Stopwatch::time_point> deleted_;
};

}  // namespace berth::addon_agent
