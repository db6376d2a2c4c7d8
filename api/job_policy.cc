#include "api/job_policy.h"

#include <algorithm>
#include <set>

#include "base/spelling.h"

namespace berth::api {
namespace {

// In the order of the enumerations.
const std::vector<std::string> kEvents{"*",          "PodFailed",     "PodEvicted",
                                       "PodPending", "TaskCompleted", "TaskFailed",
                                       "Unknown",    "JobUpdated"};
const std::vector<std::string> kActions{"AbortJob",         "TerminateJob", "CompleteJob",
                                        "ResumeJob",        "RestartJob",   "RestartTask",
                                        "RestartPartition", "RestartPod"};

template <class Enum>
Result<Enum> Parse(const std::string& what, const std::string& name,
                   const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return Unknown(what, name, names);
  return static_cast<Enum>(found - names.begin());
}

Result<JobPolicy> DecodePolicy(const Json& item) {
  BERTH_TRY(RequireKnownFields(item, {"event", "events", "exitCode", "action", "timeout"}));
  JobPolicy policy{.exit_code = item["exitCode"].Integer()};
  BERTH_ASSIGN(policy.action, ParseJobAction(item["action"].Text()));
  std::vector<std::string> names = item["events"].Strings();
  if (!item["event"].Empty()) names.push_back(item["event"].Text());
  for (const std::string& name : std::set(names.begin(), names.end())) {
    BERTH_ASSIGN(policy.events.emplace_back(), ParseJobEvent(name));
  }
  if (policy.events.empty() != policy.exit_code.has_value())
    return Invalid("give either events or an exitCode");
  if (policy.exit_code == 0) return Invalid("exitCode 0 is not a failure");
  if (item["timeout"].IsNull()) return policy;
  policy.timeout = ParseDuration(item["timeout"].Text());
  if (!policy.timeout)
    return Invalid("timeout \"{}\" is not a duration, such as 90s", item["timeout"].Text());
  return policy;
}

}  // namespace

const std::string& NameOf(JobEvent event) { return kEvents[static_cast<size_t>(event)]; }

const std::string& NameOf(JobAction action) { return kActions[static_cast<size_t>(action)]; }

Result<JobEvent> ParseJobEvent(const std::string& name) {
  return Parse<JobEvent>("event", name, kEvents);
}

Result<JobAction> ParseJobAction(const std::string& name) {
  return Parse<JobAction>("action", name, kActions);
}

bool JobPolicy::Matches(JobEvent event, std::optional<int64_t> exit_code_seen) const {
  if (exit_code) return exit_code == exit_code_seen;
  // Every pod starts out pending.
  if (event == JobEvent::kPodPending && !timeout) return false;
  return std::ranges::count(events, event) > 0 ||
         (event != JobEvent::kJobUpdated && std::ranges::count(events, JobEvent::kAny) > 0);
}

Result<std::vector<JobPolicy>> DecodeJobPolicies(const Json& list) {
  std::vector<JobPolicy> policies;
  std::set<JobEvent> events;
  std::set<int64_t> exit_codes;
  for (const Json& item : list.Items()) {
    const std::string place = fmt::format("policies[{}]", policies.size());
    BERTH_ASSIGN(JobPolicy policy, Within(place, DecodePolicy(item)));
    for (const JobEvent event : policy.events) {
      if (!events.insert(event).second)
        return Invalid("{}: event {} already has a policy", place, NameOf(event));
    }
    if (policy.exit_code && !exit_codes.insert(*policy.exit_code).second)
      return Invalid("{}: exitCode {} already has a policy", place, *policy.exit_code);
    policies.push_back(std::move(policy));
  }
  if (events.contains(JobEvent::kAny) && events.size() > 1)
    return Invalid("policies: event * cannot stand beside other events");
  return policies;
}

}  // namespace berth::api
