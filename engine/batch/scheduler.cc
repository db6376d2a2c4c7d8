#include "engine/batch/scheduler.h"

#include "engine/batch/allocate.h"
#include "engine/batch/gang.h"

namespace berth::engine {
namespace {

// On a busy cluster the free amounts change all the time, and each new explanation is a write.
constexpr auto kExplanationLife = 30s;

struct Turn {
  // A half-bound gang comes first, because it holds room that it cannot use yet.
  auto Order() const { return std::tuple(!gang.half_bound, -priority, gang.created); }

  std::string key;
  const Job* job;
  Gang gang;
  int64_t priority;
};

bool MindsNeighbours(const Task* task) {
  return !task->pod->affinity.empty() || !task->pod->spread.empty();
}

}  // namespace

std::set<std::string> Scheduler::JobsToTry(Time now) {
  ClusterState::Changes changes = state_.TakeChanges();
  for (const std::string& key : changes.jobs) parked_.erase(key);
  const bool explanations_due = explain_at_ && *explain_at_ <= now;
  if (explanations_due) explain_at_.reset();
  const bool everything = changes.room || explanations_due;
  const bool neighbours = std::exchange(bound_any_, false) || changes.neighbours;
  if (everything || neighbours) {
    for (const auto& [key, parked] : parked_) {
      if (everything || parked.minds_neighbours) changes.jobs.insert(key);
    }
  }
  return std::move(changes.jobs);
}

Plan Scheduler::Cycle(Time now) {
  std::vector<Turn> turns;
  for (const std::string& key : JobsToTry(now)) {
    Job* job = state_.FindJob(key);
    if (!job) continue;
    Gang gang(*job, names_);
    if (gang.pending.empty() && gang.obstructed.empty()) continue;
    turns.push_back({key, job, std::move(gang), state_.PriorityOf(*job)});
  }
  // The keys came in order, which settles what these leave tied.
  std::ranges::stable_sort(turns, {}, &Turn::Order);

  Plan plan;
  for (const Turn& turn : turns) {
    Parked& parked = parked_[turn.key];
    const bool explain = parked.explained_at + kExplanationLife <= now;
    if (!Allocate(state_, picker_, *turn.job, turn.gang, explain, plan)) {
      parked_.erase(turn.key);
      continue;
    }
    parked.minds_neighbours = std::ranges::any_of(turn.gang.pending, MindsNeighbours);
    if (explain) {
      parked.explained_at = now;
    } else if (!explain_at_) {
      explain_at_ = now + kExplanationLife;
    }
  }
  // The pods just placed may be the neighbours that an earlier job waits for.
  bound_any_ = !plan.bindings.empty();
  plan.revisit = bound_any_ ? now : explain_at_;
  return plan;
}

}  // namespace berth::engine
