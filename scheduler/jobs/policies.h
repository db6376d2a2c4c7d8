// From what has happened to a Job's pods to the actions that its policies ask for.
#pragma once

#include <optional>
#include <vector>

#include "scheduler/jobs/facts.h"
#include "scheduler/jobs/roster.h"

namespace berth::scheduler::jobs {

struct Order {
  api::JobAction action = api::JobAction::kAbortJob;
  Incident incident;
  Cause cause;
};

struct Orders {
  std::vector<Order> due;  // Completions first.
  std::map<Incident, Time> timers;
  std::optional<Time> next_due;
};

// `ledger` must still have as seen the pods that have since been deleted.
Orders ConsultPolicies(const api::VolcanoJob& job, const Ledger& ledger, const Roster& roster,
                       const Facts& facts);

}  // namespace berth::scheduler::jobs
