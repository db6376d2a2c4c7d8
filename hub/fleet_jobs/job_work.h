// The ManifestWork of one attempt of a FleetJob.
#pragma once

#include <string>

#include "base/json.h"

namespace berth::hub {

// Names the FleetJob, as NAMESPACE/NAME.
inline constexpr const char* kFleetJobAnnotation = "berth.sh/fleet-job";

// For a job whose manifests have been checked, and whose status names a cluster.
Json WorkOf(const Json& job, bool beside_ocm);

// OCM's agent makes a deleted object again, unless the work is read-only from when it is applied.
// Null if that is not due.
Json ReadOnlyPatch(const Json& work);

// What the cluster has said of the work's Jobs and Pods.
struct Progress {
  bool Ended() const { return succeeded + failed + (started ? undelivered : 0) == all; }

  int64_t all = 0;
  int64_t succeeded = 0;
  int64_t failed = 0;
  int64_t undelivered = 0;
  bool started = false;
  bool invalid = false;  // The cluster will never take one of its objects.
  std::string first_failure;
  std::string delivery_problem;
};

Progress ProgressOf(const Json& work);

}  // namespace berth::hub
