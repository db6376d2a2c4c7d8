#include "scheduler/jobs/job_status.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "api/object.h"

namespace berth::scheduler::jobs {
namespace {

// Under controlledResources, the one field of Volcano's own schema that takes any text.
constexpr const char* kLedgerKey = "berth.sh/ledger";
constexpr const char* kUnheededLead = "Berth does not act on ";
constexpr size_t kMostConditions = 20;

// In the order of Phase.
const std::vector<std::string> kPhases{"Pending",    "Running",    "Restarting",  "Aborting",
                                       "Aborted",    "Completing", "Terminating", "Completed",
                                       "Terminated", "Failed"};

struct CountField {
  int64_t Counts::*count;
  const char* name;
  const char* pod_phase;
};
constexpr CountField kCountFields[] = {
    {&Counts::pending, "pending", "Pending"},       {&Counts::running, "running", "Running"},
    {&Counts::succeeded, "succeeded", "Succeeded"}, {&Counts::failed, "failed", "Failed"},
    {&Counts::unknown, "unknown", "Unknown"},       {&Counts::terminating, "terminating", nullptr}};

void SetUnlessEmpty(Json& object, const char* key, const std::string& text) {
  if (text.empty()) return object.Erase(key);
  object.At(key) = text;
}

}  // namespace

const std::string& NameOf(Phase phase) { return kPhases[static_cast<size_t>(phase)]; }

Progress Progress::Decode(const Json& job) {
  const Json& status = job["status"];
  const Json& state = status["state"];
  const auto phase = std::ranges::find(kPhases, state["phase"].Text());
  return {phase == kPhases.end() ? Phase::kPending : static_cast<Phase>(phase - kPhases.begin()),
          {state["reason"].Text(), state["message"].Text()},
          status["version"].Integer().value_or(0),
          status["retryCount"].Integer().value_or(0),
          Ledger::Parse(status["controlledResources"][kLedgerKey].Text())};
}

Counts Census::Total() const {
  Counts total;
  for (const auto& [name, counts] : tasks) {
    for (const CountField& field : kCountFields) total.*field.count += counts.*field.count;
  }
  return total;
}

Json WithState(const Json& object, Phase phase, const Cause& cause, Time now) {
  Json status = object["status"];
  SetUnlessEmpty(status.At("state"), "reason", cause.reason);
  SetUnlessEmpty(status.At("state"), "message", cause.message);
  if (status["state"]["phase"].Text() == NameOf(phase)) return status;
  status.At("state").At("phase") = NameOf(phase);
  status.At("state").At("lastTransitionTime") = FormatTime(now);
  const auto earlier = object["status"]["conditions"].Items();
  status.Erase("conditions");
  for (const Json& condition : earlier.last(std::min(earlier.size(), kMostConditions - 1)))
    status.At("conditions").Push(condition);
  status.At("conditions")
      .Push({{"status", NameOf(phase)}, {"lastTransitionTime", FormatTime(now)}});
  const int64_t seconds = std::max<int64_t>((now - api::Created(object)) / 1s, 0);
  SetUnlessEmpty(status, "runningDuration", IsFinal(phase) ? fmt::format("{}s", seconds) : "");
  return status;
}

Json EncodeStatus(const Json& object, const api::VolcanoJob& job, const Progress& progress,
                  const Census& census, Time now) {
  Cause cause = progress.cause;
  if (!job.unheeded.empty() && cause.message.find(kUnheededLead) == std::string::npos) {
    cause.message += fmt::format("{}{}{}", cause.message.empty() ? "" : ". ", kUnheededLead,
                                 absl::StrJoin(job.unheeded, ", "));
  }
  Json status = WithState(object, progress.phase, cause, now);
  status.At("minAvailable") = job.min_available;
  status.At("version") = progress.version;
  status.At("retryCount") = progress.retries;
  status.At("controlledResources").At(kLedgerKey) = progress.ledger.Dump();
  status.Erase("taskStatusCount");
  const Counts total = census.Total();
  for (const CountField& field : kCountFields) {
    status.At(field.name) = total.*field.count;
    for (const auto& [task, counts] : census.tasks) {
      if (field.pod_phase && counts.*field.count > 0)
        status.At("taskStatusCount").At(task).At("phase").At(field.pod_phase) = counts.*field.count;
    }
  }
  return status;
}

}  // namespace berth::scheduler::jobs
