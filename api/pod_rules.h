#pragma once

#include "base/json.h"
#include "engine/node/pod.h"

namespace berth::api {

// Reads a pod spec's selectors, affinities, tolerations and spread into `pod`, whose namespace and
// labels must be set.
Status DecodePodRules(const Json& spec, engine::Pod& pod);

}  // namespace berth::api
