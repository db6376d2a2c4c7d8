#include "engine/batch/scheduler.h"

namespace berth::engine {
namespace {

// After this many cycles that only reshuffle the waiting jobs, the next ones are spaced out.
constexpr int kMostFruitlessCycles = 20;

// Whether another pod's arrival could let the gang start. Besides rules between pods, that is so
// for a gang of mixed shapes, whose greedy placement may then take a luckier course.
bool MindsArrivals(const Gang& gang) {
  return std::ranges::any_of(gang.pending, [&](const Task* task) {
    const Pod& pod = *task->pod;
    return !pod.affinity.empty() || !pod.spread.empty() ||
           pod.shape != gang.pending.front()->pod->shape;
  });
}

}  // namespace

Scheduler::Scheduler(std::unique_ptr<Profile> profile, std::set<std::string> names)
    : profile_(std::move(profile)),
      state_(*profile_, std::move(names)),
      picker_(state_.nodes(), profile_->pipeline, &state_.mix(), profile_->packing_weight),
      emptied_picker_(state_.emptied_nodes(), profile_->pipeline, &state_.mix(),
                      profile_->packing_weight),
      holds_(*profile_, state_, emptied_picker_),
      quota_(profile_->quota, state_),
      backlog_(state_, holds_, profile_->most_holders) {}

Plan Scheduler::Cycle(Time now) {
  Turns turns = TakeTurns(now);
  Plan plan;
  if (!turns.empty()) {
    quota_.Renew();
    Round round{*profile_, state_, picker_, holds_, quota_, backlog_, candidates_, turns, now};
    Screen(round, turns);
    Enqueue(round, turns);
    for (const Turn& turn : turns) {
      if (turn.stopped || turn.gang.quorum.Met()) holds_.Erase(turn.job->key);
    }
    FollowUpNominations(round, turns);
    FindStuck(round, turns);
    JudgeProspects(round, turns);
    LineUp(round, turns);
    Allocate(round, turns, /*best_effort=*/false);
    Allocate(round, turns, /*best_effort=*/true);
    JudgeProspects(round, turns);
    // Another cycle follows at once, and may start these jobs at no cost.
    if (!round.freed_room) Evict(round, turns);
    holds_.ForgetRoom();
    for (Turn& turn : turns) Conclude(round, turn);

    jobs_moved_ |= !round.plan.starts.empty();
    room_freed_ = round.freed_room;
    plan = std::move(round.plan);
  }
  // A hold that is taken and then lost in Settle may have kept another job out meanwhile.
  jobs_moved_ |= holds_.TakeChanged();
  jobs_moved_ |= backlog_.Settle();
  jobs_moved_ |= holds_.TakeChanged();
  review_at_ =
      backlog_.Empty() ? Time::max() : std::min<Time>(review_at_, now + Turn::kReviewPeriod);
  const bool again = jobs_moved_ || room_freed_;
  fruitless_cycles_ = again && plan.starts.empty() ? fruitless_cycles_ + 1 : 0;
  if (!backlog_.Empty())
    plan.revisit = again ? now + (fruitless_cycles_ > kMostFruitlessCycles ? 1s : 0s) : review_at_;
  return plan;
}

void Scheduler::Reexplain() {
  backlog_.ForgetExplanations();
  review_at_ = Time::min();
}

Turns Scheduler::TakeTurns(Time now) {
  const ClusterState::Changes changes = state_.TakeChanges();
  for (const std::string& key : changes.jobs) {
    backlog_.Erase(key);
    holds_.Erase(key);
  }
  const bool review = review_at_ <= now;
  if (review) {
    review_at_ = Time::max();
    candidates_.Clear();  // A gang that has grown is cheaper on its other nodes than they say.
  }
  std::vector<Backlog::Woken> due =
      backlog_.Wake({.review = review,
                     .lasting = changes.lasting,
                     .room = std::exchange(room_freed_, false) || changes.room,
                     .jobs = std::exchange(jobs_moved_, false) || !changes.jobs.empty()},
                    now);
  const auto key_of = [](const Backlog::Woken& woken) -> const std::string& {
    return woken.job->key;
  };
  std::ranges::sort(due, {}, key_of);
  const ptrdiff_t woken = std::ssize(due);
  for (const std::string& key : changes.jobs) {
    if (Job* job = state_.FindJob(key)) due.push_back({job});
  }
  std::ranges::inplace_merge(due, due.begin() + woken, {}, key_of);

  Turns turns;
  for (const Backlog::Woken& one : due) {
    Turn turn = Turn::For(one, *profile_, now);
    if (turn.job->group || !turn.gang.pending.empty() || !turn.gang.obstructed.empty())
      turns.push_back(std::move(turn));
  }
  return turns;
}

// Finds the jobs that would not start even with the cluster and their queue to themselves.
void Scheduler::JudgeProspects(Round& round, Turns& turns) {
  holds_.ForgetRoom();
  bool any_changed = false;
  for (Turn& turn : turns) {
    Job& job = *turn.job;
    uint64_t& judged_layout = turn.note.judged_layout;
    const bool refused_admission = !job.admitted && turn.minds_jobs && !turn.gang.pending.empty();
    if (!(turn.starving || refused_admission) ||
        (!turn.explain && !job.hopeless && judged_layout == state_.nodes().layout()))
      continue;
    judged_layout = state_.nodes().layout();

    const Party party(*profile_, state_, job, turn.gang);
    const auto affordable = [&](const Resources& need) {
      return round.quota.CouldEverAllow(job.queue, need);
    };
    const std::vector<Seat> seats =
        Seating(emptied_picker_, *profile_, round.now).Find(party, affordable);
    const bool hopeless = seats.empty() || !affordable(NeedOf(seats));
    if (hopeless == job.hopeless) continue;
    state_.SetHopeless(job, hopeless);
    holds_.Erase(job.key);
    any_changed = true;
  }
  if (!any_changed) return;
  round.quota.Divide();
  round.freed_room = true;  // Admissions and holds change with it too.
}

void Scheduler::Conclude(Round& round, Turn& turn) {
  Job& job = *turn.job;
  if (job.group) touched_groups_.insert(job.key);
  if (job.hopeless && job.admitted && !turn.starving) {  // It waits for something else now.
    state_.SetHopeless(job, false);
    round.freed_room = true;
  }
  for (const Task* task : turn.gang.obstructed)
    turn.waits.push_back({task->pod, Wait::Cause::kUnsupported, task->pod->obstacle});
  if (turn.gang.quorum.Met() || (!turn.waiting && turn.waits.empty())) {
    job.wait.reset();
  } else if (turn.explain && !turn.waits.empty()) {
    job.wait = turn.waits.front();
  }
  if (turn.explain) {
    for (Wait& wait : turn.waits) {
      if (wait.pod) round.plan.waits.push_back(std::move(wait));
    }
  }
  if (!turn.waiting) return backlog_.Erase(job.key);

  // Where room was freed, no eviction has been tried yet.
  turn.note.minds_jobs = turn.minds_jobs || round.freed_room || MindsArrivals(turn.gang);
  if (turn.explain) turn.note.explained_at = round.now;
  const auto stands_alone = [&](const Task* task) {
    return StandsAlone(*task->pod, state_.nodes());
  };
  backlog_.Park(job, turn.note,
                turn.starving && turn.gang.pending.size() == job.tasks.size() &&
                    std::ranges::all_of(turn.gang.pending, stands_alone));
}

std::vector<Scheduler::NearNode> Scheduler::Nearest(const Task& task, size_t count) const {
  const NodeTable& nodes = state_.nodes();
  const Pod& pod = *task.pod;
  const JobRules rules = RulesFor(*profile_, state_, *task.job);
  const Explanation all = picker_.Explain(pod, rules.plugins);
  // Lasting obstacles weigh most, then how much of the pod's requests is missing.
  std::vector<std::tuple<double, uint32_t, Slot>> distances;
  nodes.live().ForEach([&](Slot slot) {
    double distance = 0;
    for (const Refusal& refusal : all.refusals) {
      if (!refusal.candidates.Has(slot)) continue;
      const bool is_short = refusal.reason == Refusal::Reason::kShort;
      if (is_short ? nodes.column(refusal.subject).allocatable[slot] < refusal.wanted
                   : !refusal.eviction_could_help)
        distance += 100;
      distance += is_short ? 1 - static_cast<double>(nodes.column(refusal.subject).free[slot]) /
                                     static_cast<double>(refusal.wanted)
                           : 1;
    }
    distances.emplace_back(distance, nodes.NameRanks()[slot], slot);
  });
  std::ranges::sort(distances);
  distances.resize(std::min(count, distances.size()));

  std::vector<NearNode> nearest;
  for (const auto& [distance, name_rank, slot] : distances) {
    Bitset one;
    one.Set(slot);
    NearNode& near = nearest.emplace_back(NearNode{nodes[slot].name});
    for (auto& [holds_for, cause] :
         profile_->pipeline.Explain(nodes, pod, one, rules.plugins).Causes())
      near.obstacles.push_back(std::move(cause));
  }
  return nearest;
}

}  // namespace berth::engine
