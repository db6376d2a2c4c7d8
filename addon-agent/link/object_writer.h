#pragma once

#include <string>

#include "addon-agent/link/ledger.h"
#include "addon-agent/link/work_policy.h"

namespace berth::addon_agent {

// One manifest of a work, and how it is to be treated.
struct Target {
  const Json& manifest;
  kube::Ref ref;
  ObjectPolicy policy;
};

// Writes one work's objects. A creation is in the ledger before it is in the cluster.
class ObjectWriter {
 public:
  ObjectWriter(kube::Client& client, Ledger& ledger, std::string work, std::string work_uid,
               const Json& manifests, Deliveries& deliveries)
      : client_(client),
        ledger_(ledger),
        work_(std::move(work)),
        work_uid_(std::move(work_uid)),
        manifests_(manifests),
        deliveries_(deliveries) {}

  // Makes the object's namespace, and asks whether the server would create the object. It must come
  // before a creation that happens once, which a request without an answer uses up.
  Status Try(const Target& target);

  // Each returns the object as the server then has it.
  Result<Json> Create(const Target& target);
  Result<Json> Update(const Target& target, const Json& live);

 private:
  Result<Json> CreateOnce(const Target& target);
  Status PrepareNamespace(const std::string& name);

  kube::Client& client_;
  Ledger& ledger_;
  const std::string work_;
  const std::string work_uid_;
  const Json& manifests_;
  Deliveries& deliveries_;
};

// Creates the namespace, with these labels, unless it exists.
Status EnsureNamespace(kube::Client& client, const std::string& name, const StringMap& labels = {});

}  // namespace berth::addon_agent
