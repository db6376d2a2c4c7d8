#pragma once

#include <memory>

#include "hub/controller.h"

namespace berth::hub {

// Keeps the `global` and `default` cluster sets in being, and each set's ClusterSetEmpty condition.
std::unique_ptr<Controller> MakeClusterSetController(kube::Client& client, Caches& caches);

// Keeps each ManagedClusterSetBinding's Bound condition.
std::unique_ptr<Controller> MakeBindingController(kube::Client& client, Caches& caches);

}  // namespace berth::hub
