// The gang that Volcano's annotations ask for, on a pod or on its controller.
#pragma once

#include "base/json.h"
#include "engine/node/pod.h"

namespace berth::api {

bool AsksForGang(const engine::Pod& pod);

// A PodGroup without a name. Null if each pod stands alone. `owner` may be null.
Result<Json> GroupAskedBy(const Json& owner, const engine::Pod& pod);

}  // namespace berth::api
