#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/batch/plan.h"
#include "kube/client.h"

namespace berth::scheduler {

inline bool HasClaimsToSettle(const engine::Binding& binding) {
  return !binding.pod->volume_choices.empty() || !binding.pod->resource_claims.empty();
}

// Gets one gang's claims ready: asks for its volumes to be bound or provisioned, and reserves its
// ResourceClaims.
class Claims {
 public:
  explicit Claims(kube::Client& client) : client_(client) {}

  // Returns whether all are ready. Call it until they are. kInvalidArgument means they will not be.
  Result<bool> Settle(const std::vector<engine::Binding>& gang);

 private:
  Result<bool> SettleVolume(const engine::Binding& binding, const engine::VolumeChoice& choice);
  Status BindVolume(const Json& claim, const std::string& name);
  Status Reserve(const engine::Pod& pod, const std::string& name);

  kube::Client& client_;
  std::set<std::string> requested_;  // The claims whose provisioning has been asked for.
  std::set<std::string> ready_;
};

}  // namespace berth::scheduler
