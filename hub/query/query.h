// The three ways to put a question to the hub.
#pragma once

#include "hub/placement/options.h"
#include "hub/query/answers.h"
#include "hub/query/gate.h"

namespace berth::hub {

// Answers each FleetQuery in its status. Being allowed to create one is the permission check.
void AddQueryController(Assembly& hub, Answers& answers);
void AddGrpcQueries(Assembly& hub, Answers& answers, Gate& gate);
void AddRestQueries(Assembly& hub, Answers& answers, Gate& gate, const std::string& address);

inline void AddQueries(Assembly& hub, FleetJobs& jobs, const PlacementOptions& options) {
  auto& answers = hub.Keep<Answers>(hub, jobs);
  auto& gate = hub.Keep<Gate>(hub.client);
  AddQueryController(hub, answers);
  AddGrpcQueries(hub, answers, gate);
  if (!options.rest_address.empty()) AddRestQueries(hub, answers, gate, options.rest_address);
}

}  // namespace berth::hub
