#include "scheduler/jobs/policies.h"

#include <algorithm>

namespace berth::scheduler::jobs {
namespace {

using api::JobEvent;

// Incidents are read from the present state and the ledger, so none is missed while the controller
// is down, and one that ends before its policy's timeout has no effect.
class Consultation {
 public:
  Consultation(const api::VolcanoJob& job, const Ledger& ledger, Time now)
      : job_(job), ledger_(ledger), now_(now) {}

  bool IsTimed(const Incident& incident) const { return ledger_.timers.contains(incident); }

  void ExaminePod(const api::JobTask& task, int64_t index, const Place& place, bool seen) {
    if (place.succeeded || place.outdated) return;
    const JobPod* pod = place.pod;
    // An eviction lasts until the replacement runs.
    const Incident eviction{JobEvent::kPodEvicted, task.name, index};
    if (place.Staying() ? pod->phase == JobPod::Phase::kPending && IsTimed(eviction)
                        : seen || IsTimed(eviction)) {
      Raise(eviction);
    }
    // The kubelet marks a deleted pod as Failed once it has killed it, which is no fault of the
    // pod.
    if (!place.Staying()) return;
    if (pod->phase == JobPod::Phase::kFailed) {
      Raise({JobEvent::kPodFailed, task.name, index}, pod->exit_code);
    } else if (pod->phase == JobPod::Phase::kPending) {
      Raise({JobEvent::kPodPending, task.name, index}, std::nullopt, pod->created);
    }
    if (task.max_restarts >= 0 && pod->restarts >= std::max<int64_t>(task.max_restarts, 1))
      Raise({JobEvent::kTaskFailed, task.name, index});
  }

  // Without `since`, a delay needs a timer.
  void Raise(const Incident& incident, std::optional<int64_t> exit_code = std::nullopt,
             std::optional<Time> since = std::nullopt) {
    const api::JobPolicy* policy = FindPolicy(incident, exit_code);
    if (!policy) return;
    const bool needs_timer = !since;
    if (needs_timer) since = IsTimed(incident) ? ledger_.timers.at(incident) : now_;
    const Time due = *since + policy->timeout.value_or(0s);
    if (due <= now_) {
      orders.due.push_back(
          {policy->action, incident, {api::NameOf(incident.event), Describe(incident, exit_code)}});
      return;
    }
    if (needs_timer) orders.timers[incident] = *since;
    orders.next_due = std::min(orders.next_due.value_or(due), due);
  }

  Orders orders;

 private:
  const api::JobPolicy* FindPolicy(const Incident& incident,
                                   std::optional<int64_t> exit_code) const {
    const api::JobTask* task = job_.FindTask(incident.task);
    for (const auto* policies : {task ? &task->policies : &job_.policies, &job_.policies}) {
      for (const api::JobPolicy& policy : *policies) {
        if (!policy.Matches(incident.event, exit_code)) continue;
        // There is nothing to resume in a Job that runs.
        return policy.action == api::JobAction::kResumeJob ? nullptr : &policy;
      }
    }
    return nullptr;
  }

  std::string Describe(const Incident& incident, std::optional<int64_t> exit_code) const {
    if (incident.event == JobEvent::kUnknown) return "part of the gang finds no room";
    if (incident.event == JobEvent::kJobUpdated) return "the spec changed";
    if (incident.index < 0) return fmt::format("task {} completed", incident.task);
    const std::string pod = "pod " + job_.PodName(*job_.FindTask(incident.task), incident.index);
    if (incident.event == JobEvent::kPodEvicted) return pod + " was deleted";
    if (incident.event == JobEvent::kPodPending) return pod + " was pending for too long";
    if (incident.event == JobEvent::kTaskFailed) return pod + " restarted too often";
    return exit_code ? fmt::format("{} failed with exit code {}", pod, *exit_code)
                     : pod + " failed";
  }

  const api::VolcanoJob& job_;
  const Ledger& ledger_;
  const Time now_;
};

}  // namespace

Orders ConsultPolicies(const api::VolcanoJob& job, const Ledger& ledger, const Roster& roster,
                       const Facts& facts) {
  Consultation consultation(job, ledger, facts.now);
  // When a master has finished, its workers often fail for want of it.
  for (const TaskRoster& each : roster.tasks) {
    if (each.Completed() && !ledger.tasks.at(each.task->name).completion_spent)
      consultation.Raise({JobEvent::kTaskCompleted, each.task->name});
  }
  bool any_unbound = false;
  for (const TaskRoster& each : roster.tasks) {
    const Indexes& seen = ledger.tasks.at(each.task->name).seen;
    for (int64_t index = 0; index < each.task->replicas; ++index) {
      const Place& place = each.places[index];
      consultation.ExaminePod(*each.task, index, place, seen.contains(index));
      any_unbound |= place.Is(JobPod::Phase::kPending) && !place.pod->bound;
    }
  }
  if (facts.group_unknown && any_unbound) consultation.Raise({JobEvent::kUnknown});
  const Incident update{JobEvent::kJobUpdated};
  if ((ledger.generation > 0 && ledger.generation != facts.generation) ||
      consultation.IsTimed(update))
    consultation.Raise(update);
  return std::move(consultation.orders);
}

}  // namespace berth::scheduler::jobs
