// What the Job controller must remember of a Job, and so keeps in its status.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "api/job_policy.h"

namespace berth::scheduler::jobs {

using Indexes = std::set<int64_t>;

struct TaskLedger {
  bool operator==(const TaskLedger&) const = default;

  Indexes seen;       // Their pods existed, so a missing one has been deleted.
  Indexes succeeded;  // They are not run again, even if their pods are cleared away.
  Indexes doomed;     // Their present pods must go, for a restart of less than the whole Job.
  bool completion_spent = false;  // It had completed before the Job was resumed.
};

// Something that a policy can match.
struct Incident {
  auto operator<=>(const Incident&) const = default;

  api::JobEvent event = api::JobEvent::kUnknown;
  std::string task;    // Empty if it concerns the whole Job.
  int64_t index = -1;  // Negative if it concerns no one pod.
};

struct Ledger {
  // What cannot be read is left out.
  static Ledger Parse(const std::string& text);
  std::string Dump() const;

  bool operator==(const Ledger&) const = default;

  std::map<std::string, TaskLedger> tasks;
  std::map<Incident, Time> timers;  // Since when those with a delayed action have lasted.
  int64_t first_version = 0;        // Pods of earlier versions must go, unless they succeeded.
  bool regroup = false;             // The PodGroup must go before the Job runs again.
  int64_t generation = 0;
  std::string command;  // The UID of the last Command that was carried out.
};

}  // namespace berth::scheduler::jobs
