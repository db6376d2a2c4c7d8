// Jobs and Pods that run before an addon is removed.
#pragma once

#include "api/object.h"

namespace berth::hub::addons {

// Marks a hook, as a label or an annotation, and holds a ManagedClusterAddOn as a finalizer.
inline constexpr const char* kPreDelete = "addon.open-cluster-management.io/addon-pre-delete";
inline constexpr const char* kHooksCompleted = "HookManifestCompleted";

// Takes the hooks out of a work's spec, and returns a spec that runs them. Null if there are none.
Json WithholdHooks(Json& work_spec);

api::Condition JudgeHooks(const Json& hook_work);
api::Condition UnfinishedHooks(std::string why);

}  // namespace berth::hub::addons
