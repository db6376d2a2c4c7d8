// The objects that a FleetJob may carry.
#pragma once

#include <string>
#include <vector>

#include "api/kinds.h"
#include "base/json.h"

namespace berth::api {

// Null for a kind that is not allowed.
const Kind* KindOfManifest(const Json& manifest);

// Refuses an object that could reach beyond the namespace `ns`, or that would never run.
Status CheckManifest(const Json& manifest, const std::string& ns);

// Whether no FleetJob may use the namespace, in any cluster.
bool IsReservedNamespace(const std::string& ns);

// The Pod itself, or the pod templates of a Job. None for any other kind.
std::vector<Json*> TemplatesOf(Json& manifest);

}  // namespace berth::api
