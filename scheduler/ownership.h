// Who controls an object.
#pragma once

#include "api/kinds.h"
#include "base/json.h"

namespace berth::scheduler {

// On the PodGroups that the scheduler makes for other controllers' pods, and so also deletes.
inline constexpr const char* kOwnerGangMark = "berth.sh/gang-of-owner";

// The reference to its controller, or null.
inline const Json& ControllerOf(const Json& object) {
  return object["metadata"]["ownerReferences"].Find("controller", "true");
}

inline bool IsVolcanoJob(const Json& reference) {
  return reference["kind"].Text() == api::kVolcanoJob.name &&
         api::SplitApiVersion(reference["apiVersion"].Text()).first == api::kVolcanoJob.group;
}

}  // namespace berth::scheduler
