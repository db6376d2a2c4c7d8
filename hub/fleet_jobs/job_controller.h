#pragma once

#include "hub/fleet_jobs/fleet_jobs.h"

namespace berth::hub {

// Takes each FleetJob from Pending to its end. Every step is in the job's status before it is
// taken, so that no restart and no stale cache can put a job into two clusters.
void AddJobController(Assembly& hub, FleetJobs& jobs);

}  // namespace berth::hub
