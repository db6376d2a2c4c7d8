#pragma once

#include <string>

#include "hub/assembly.h"
#include "hub/fleet_jobs/addon_namespaces.h"
#include "hub/placement/dispatch.h"

namespace berth::hub {

// The hub's FleetJobs, and what each asks of the dispatcher.
class FleetJobs {
 public:
  FleetJobs(Assembly& hub, Duration hold);

  // With the clusters barred in which its namespace is an addon's.
  Result<engine::Application> ApplicationOf(const Json& job) const;

  // For a Dispatch::Source.
  Result<std::optional<Dispatch::Filing>> File(const std::string& key) const;

  Cache cache;

 private:
  const Duration hold_;
  AddonNamespaces addon_namespaces_;
};

}  // namespace berth::hub
