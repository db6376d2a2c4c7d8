// What users hand to rank, submit and a fleet's simulation.
#pragma once

#include <string>
#include <vector>

#include "api/kinds.h"
#include "base/json.h"

namespace berth::cli {

bool IsOfKind(const Json& object, const api::Kind& kind);

// The objects of OCM and of Berth as they stand and, if there are any others, one FleetJob that
// carries those. FleetJobs and Placements are checked, and get the namespace `ns` if they have
// none.
Result<std::vector<Json>> ReadFleetObjects(const std::vector<std::string>& paths,
                                           const std::string& ns);

// One FleetJob or Placement. Beside a job, a Placement stands for its spec.placement.
Result<Json> ReadJob(const std::vector<std::string>& paths, const std::string& ns);

}  // namespace berth::cli
