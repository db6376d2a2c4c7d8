#include "scheduler/jobs/lifecycle.h"

#include <algorithm>

#include "scheduler/jobs/policies.h"

namespace berth::scheduler::jobs {
namespace {

using api::JobAction;
using PodPhase = JobPod::Phase;

bool IsSuspended(Phase phase) { return phase == Phase::kAborting || phase == Phase::kAborted; }

bool IsScoped(const Order& order) {
  return order.action > JobAction::kRestartJob && !order.incident.task.empty();
}

void Count(Counts& counts, PodPhase phase) {
  counts.pending += phase == PodPhase::kPending;
  counts.running += phase == PodPhase::kRunning;
  counts.succeeded += phase == PodPhase::kSucceeded;
  counts.failed += phase == PodPhase::kFailed;
  counts.unknown += phase == PodPhase::kUnknown;
}

// Why a Job whose pods have all finished has failed. Empty if it has not.
std::string Shortfall(const api::VolcanoJob& job, const Census& census) {
  int64_t minima = 0;
  for (const api::JobTask& task : job.tasks) minima += task.min_available;
  for (const api::JobTask& task : job.tasks) {
    const int64_t succeeded = census.tasks.at(task.name).succeeded;
    if (job.min_available >= minima && succeeded < task.min_available) {
      return fmt::format("task {} needs {} to succeed, and {} did", task.name, task.min_available,
                         succeeded);
    }
  }
  const int64_t needed = std::max(job.min_available, job.min_success.value_or(0));
  const int64_t succeeded = census.Total().succeeded;
  if (succeeded >= needed) return "";
  return fmt::format("the Job needs {} to succeed, and {} did", needed, succeeded);
}

class Decision {
 public:
  Decision(const api::VolcanoJob& job, Progress progress, const Facts& facts)
      : job_(job), facts_(facts), step_{std::move(progress)} {}

  Step Make() && {
    const Phase before = phase();
    const Orders orders = WantsPods(before) ? Observe() : Orders();
    if (IsSuspended(before)) NoteLateSuccesses();
    TakeCensus();
    if (facts_.command) step_.command_refused = !Obey(*facts_.command);
    if (!step_.news && WantsPods(before) && !CompleteEarly()) Obey(orders.due);
    // An action's phase is shown before the Job moves on from it.
    if (!step_.news && phase() == before) Advance(/*may_end=*/orders.timers.empty());
    if (phase() <= Phase::kRunning) step_.progress.cause = facts_.hindrance;
    if (step_.news || phase() != before) TakeCensus();
    if (WantsPods(phase()) && !ledger().regroup) PlanPods();
    if (WantsPods(phase())) step_.revisit = orders.next_due;
    return std::move(step_);
  }

 private:
  Phase phase() const { return step_.progress.phase; }
  Ledger& ledger() { return step_.progress.ledger; }
  Roster Muster() { return {job_, ledger(), facts_.pods}; }

  // Brings the ledger up to date with the pods, and asks the policies about them on the way.
  Orders Observe() {
    std::erase_if(ledger().tasks, [&](const auto& entry) { return !job_.FindTask(entry.first); });
    for (const TaskRoster& each : Muster().tasks) {
      TaskLedger& known = ledger().tasks[each.task->name];
      for (Indexes* indexes : {&known.seen, &known.succeeded, &known.doomed})
        indexes->erase(indexes->lower_bound(each.task->replicas), indexes->end());
      for (int64_t index = 0; index < each.task->replicas; ++index) {
        const Place& place = each.places[index];
        if (!place.pod) known.doomed.erase(index);
        if (!place.Staying()) continue;
        known.seen.insert(index);
        if (place.Is(PodPhase::kSucceeded)) known.succeeded.insert(index);
        // Volcano's controller made it, for a scheduler that has gone.
        if (place.Is(PodPhase::kPending) && place.pod->names_volcano && !place.pod->bound &&
            !facts_.answers_to_volcano)
          Doom(*each.task, index, index + 1);
      }
    }
    const Roster roster = Muster();
    Orders orders = ConsultPolicies(job_, ledger(), roster, facts_);
    ledger().timers = orders.timers;
    ledger().generation = facts_.generation;
    for (const TaskRoster& each : roster.tasks) {
      TaskLedger& known = ledger().tasks[each.task->name];
      std::erase_if(known.seen, [&](int64_t index) { return !each.places[index].pod; });
      known.completion_spent &= each.Completed();
    }
    return orders;
  }

  // Of the run that was suspended. A pod that exits with 0 once it is told to stop may only have
  // saved its state, so that is no success.
  void NoteLateSuccesses() {
    for (const TaskRoster& each : Muster().tasks) {
      TaskLedger& known = ledger().tasks[each.task->name];
      for (const Place& place : each.places) {
        const JobPod* pod = place.pod;
        if (pod && pod->phase == PodPhase::kSucceeded && !pod->terminating &&
            pod->version == step_.progress.version - 1 && !known.doomed.contains(pod->index))
          known.succeeded.insert(pod->index);
      }
    }
  }

  // Also finds the pods that must go. Finished ones stay for their logs, until a restart.
  void TakeCensus() {
    step_.census = {};
    step_.remove.clear();
    const auto note = [&](Counts& counts, const JobPod& pod, bool outdated) {
      const bool unwanted = WantsPods(phase()) ? outdated : !pod.Finished();
      if (unwanted && !pod.terminating) step_.remove.push_back(&pod);
      if (!unwanted && !pod.terminating) return Count(counts, pod.phase);
      ++counts.terminating;
    };
    const Roster roster = Muster();
    for (const TaskRoster& each : roster.tasks) {
      Counts& counts = step_.census.tasks[each.task->name];
      for (const Place& place : each.places) {
        if (place.succeeded) {
          ++counts.succeeded;
        } else if (place.pod) {
          note(counts, *place.pod, place.outdated);
        }
      }
    }
    for (const JobPod* pod : roster.surplus) note(step_.census.tasks[pod->task], *pod, true);
  }

  bool Obey(const Facts::Command& command) {
    const bool aborted = IsSuspended(phase());
    const JobAction action = command.action;
    const bool ends = action == JobAction::kTerminateJob || action == JobAction::kCompleteJob;
    if (action == JobAction::kResumeJob
            ? !aborted
            : action > JobAction::kRestartJob || !(WantsPods(phase()) || (aborted && ends)))
      return false;
    ledger().command = command.uid;
    Carry({{action, {}, {"Command", command.message}}});
    return true;
  }

  // An action on the whole Job goes first. Restarts that are due together cost one retry.
  void Obey(const std::vector<Order>& orders) {
    const auto whole = std::ranges::find_if_not(orders, IsScoped);
    if (!orders.empty()) Carry(whole == orders.end() ? orders : std::vector{*whole});
  }

  void Carry(const std::vector<Order>& orders) {
    const Order& first = orders.front();
    const Cause cause{first.cause.reason,
                      fmt::format("{}: {}", api::NameOf(first.action), first.cause.message)};
    step_.news = cause;
    if (first.action == JobAction::kAbortJob) return EndRun(Phase::kAborting, cause);
    if (first.action == JobAction::kTerminateJob) return EndRun(Phase::kTerminating, cause);
    if (first.action == JobAction::kCompleteJob) return EndRun(Phase::kCompleting, cause);
    ++step_.progress.retries;
    if (first.action == JobAction::kResumeJob) {
      for (const TaskRoster& each : Muster().tasks)
        ledger().tasks[each.task->name].completion_spent = each.Completed();
      return EndRun(Phase::kRestarting, cause);
    }
    if (step_.progress.retries >= job_.max_retry) {
      step_.news = {"RetriesExhausted",
                    fmt::format("{}, and maxRetry is {}", first.cause.message, job_.max_retry)};
      return EndRun(Phase::kFailed, *step_.news);
    }
    if (!IsScoped(first)) {
      ledger().tasks.clear();
      return EndRun(Phase::kRestarting, cause);
    }
    for (const Order& order : orders) DoomScopeOf(order);
    step_.progress.phase = Phase::kRestarting;
    step_.progress.cause = cause;
  }

  void DoomScopeOf(const Order& order) {
    const api::JobTask& task = *job_.FindTask(order.incident.task);
    const int64_t index = order.incident.index;
    ledger().timers.erase(order.incident);
    if (ledger().tasks[task.name].doomed.contains(index)) return;
    int64_t size = task.replicas;
    if (index >= 0 && order.action == JobAction::kRestartPod) size = 1;
    if (index >= 0 && order.action == JobAction::kRestartPartition && task.partition_size > 0)
      size = task.partition_size;
    const int64_t first = std::max<int64_t>(index, 0) / size * size;
    Doom(task, first, first + size);
  }

  void Doom(const api::JobTask& task, int64_t first, int64_t end) {
    TaskLedger& known = ledger().tasks[task.name];
    for (int64_t index = first; index < end; ++index) {
      known.doomed.insert(index);
      known.seen.erase(index);
      known.succeeded.erase(index);
      ledger().timers.erase({api::JobEvent::kPodEvicted, task.name, index});
    }
  }

  // Outdates the PodGroup, and every pod that has not succeeded.
  void EndRun(Phase next, Cause cause) {
    if (WantsPods(phase())) ++step_.progress.version;
    ledger().first_version = step_.progress.version;
    ledger().regroup = next == Phase::kRestarting;
    ledger().timers.clear();
    for (auto& [name, known] : ledger().tasks) {
      known.seen.clear();
      if (next != Phase::kAborting) known.doomed.clear();  // NoteLateSuccesses needs them.
    }
    step_.progress.phase = next;
    step_.progress.cause = std::move(cause);
  }

  bool CompleteEarly() {
    if (!job_.min_success || step_.census.Total().succeeded < *job_.min_success) return false;
    EndRun(Phase::kCompleted, {});
    return true;
  }

  void Advance(bool may_end) {
    const Counts total = step_.census.Total();
    Phase& next = step_.progress.phase;
    if (next == Phase::kRestarting) {
      if (!step_.remove.empty() || (ledger().regroup && facts_.group_exists) ||
          (total.terminating > 0 && job_.Replicas() - total.terminating < job_.min_available))
        return;
      next = Phase::kPending;
      ledger().regroup = false;
    } else if (WantsPods(next)) {
      if (may_end && Conclude(total)) return;
      const int64_t started = total.running + total.succeeded + total.failed;
      if (started >= std::max<int64_t>(job_.min_available, 1)) next = Phase::kRunning;
      if (started < job_.min_available && total.pending > job_.Replicas() - job_.min_available)
        next = Phase::kPending;
    } else if (total.terminating == 0) {
      if (next == Phase::kAborting) next = Phase::kAborted;
      if (next == Phase::kCompleting) next = Phase::kCompleted;
      if (next == Phase::kTerminating) next = Phase::kTerminated;
    }
  }

  // Ends the Job if all its pods have finished, or a task can never start.
  bool Conclude(const Counts& total) {
    if (total.succeeded + total.failed == 0) return false;
    const Roster roster = Muster();
    Cause failure;
    if (std::ranges::all_of(roster.tasks, &TaskRoster::Finished)) {
      failure = {"TooFewSucceeded", Shortfall(job_, step_.census)};
    } else {
      failure = {"DependencyFailed", roster.WhyStuck()};
      if (failure.message.empty()) return false;
    }
    const bool failed = !failure.message.empty();
    EndRun(failed ? Phase::kFailed : Phase::kCompleted, failed ? failure : Cause());
    return true;
  }

  void PlanPods() {
    const Roster roster = Muster();
    Quorum& quorum = step_.group.emplace();
    int64_t possible = 0;
    int64_t minima_now = 0;
    int64_t minima_later = 0;
    for (const TaskRoster& each : roster.tasks) {
      const api::JobTask& task = *each.task;
      const bool may_run = roster.MayRun(each);
      (may_run ? minima_now : minima_later) += task.min_available;
      int64_t members = 0;
      for (int64_t index = 0; may_run && index < task.replicas; ++index) {
        const Place& place = each.places[index];
        members += place.succeeded ? place.pod != nullptr : !place.Is(PodPhase::kFailed);
        if (!place.pod && !place.succeeded && !place.outdated)
          step_.create.push_back({&task, index});
      }
      possible += members;
      quorum.of_task[task.name] = std::min(task.min_available, members);
    }
    quorum.pods = std::min(possible, std::max(job_.min_available - minima_later,
                                              std::min(job_.min_available, minima_now)));
  }

  const api::VolcanoJob& job_;
  const Facts& facts_;
  Step step_;
};

}  // namespace

Step Decide(const api::VolcanoJob& job, Progress progress, const Facts& facts) {
  return Decision(job, std::move(progress), facts).Make();
}

}  // namespace berth::scheduler::jobs
