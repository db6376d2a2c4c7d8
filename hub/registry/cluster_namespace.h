// The hub namespace that holds one cluster's objects, and that its link can read works from.
#pragma once

#include <string>

#include "kube/client.h"

namespace berth::hub {

// Whether the namespace exists. Fails if it cannot be that cluster's.
Result<bool> CheckClusterNamespace(kube::Client& client, const std::string& cluster);

Status EnsureClusterNamespace(kube::Client& client, const std::string& cluster);

// Whether one of the two failed because of the name, and so will fail again.
inline bool IsBadClusterName(const Status& status) {
  return absl::IsFailedPrecondition(status) || absl::IsInvalidArgument(status);
}

}  // namespace berth::hub
