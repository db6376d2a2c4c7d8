#pragma once

#include "base/json.h"
#include "engine/node/pod.h"

namespace berth::api {

// Never fails, because a bound pod holds room whatever is wrong with it: a fault becomes the
// pod's `obstacle`.
engine::Pod DecodePod(const Json& object);

}  // namespace berth::api
