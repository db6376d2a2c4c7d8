#include "engine/batch/round.h"

namespace berth::engine {
namespace {

std::optional<Wait> Impediment(const Round& round, const Job& job, const Gang& gang) {
  if (job.grouped && !job.group) {
    const Task* member = gang.pending.empty() ? gang.obstructed.front() : gang.pending.front();
    return Wait{nullptr, Wait::Cause::kGangIncomplete,
                fmt::format("PodGroup {} does not exist", member->pod->group)};
  }
  if (job.group && !job.group->obstacle.empty())
    return Wait{nullptr, Wait::Cause::kUnsupported, job.group->obstacle};
  if (job.group && job.group->topology && job.group->topology->hard &&
      !round.profile.knows_hypernodes) {
    return Wait{nullptr, Wait::Cause::kUnsupported,
                "a hard networkTopology needs the plugin network-topology-aware"};
  }
  if (std::string problem = round.quota.Problem(job.queue); !problem.empty()) {
    return Wait{nullptr, Wait::Cause::kQuota, std::move(problem)};
  }
  return std::nullopt;
}

}  // namespace

Turn Turn::For(const Backlog::Woken& woken, const Profile& profile, Time now) {
  return {woken.job, Gang(*woken.job, profile.gangs),
          woken.note.explained_at + kReviewPeriod <= now, woken.note, woken.asleep};
}

void Turn::Stop(const Wait& reason) {
  stopped = waiting = true;
  waits.clear();
  for (const Task* task : gang.pending) {
    if (task->stage < Task::Stage::kAssumed)
      waits.push_back({task->pod, reason.cause, reason.message, task->node});
  }
  if (waits.empty()) waits.push_back(reason);  // For its PodGroup's status alone.
}

void Round::Start(Turn& turn, const std::vector<Seat>& seats) {
  std::vector<Binding>& bindings = plan.starts.emplace_back();
  for (const Seat& seat : seats) {
    Binding& binding = bindings.emplace_back(Binding{seat.placed, state.nodes()[seat.slot].name});
    std::ranges::set_difference(seat.placed->annotations, seat.task->pod->annotations,
                                std::inserter(binding.annotations, binding.annotations.end()));
    state.Seat(*seat.task, Task::Stage::kAssumed, binding.node, seat.placed);
    if (profile.gangs) turn.gang.quorum.Count(*seat.placed);
  }
  state.SetHopeless(*turn.job, false);
  holds.Erase(turn.job->key);
}

void Round::Nominate(Turn& turn, const std::vector<Seat>& seats) {
  for (const Seat& seat : seats)
    state.Seat(*seat.task, Task::Stage::kNominated, state.nodes()[seat.slot].name, seat.placed);
  holds.Erase(turn.job->key);
  turn.starving = false;
  turn.explain = true;
  turn.Stop({nullptr, Wait::Cause::kEviction,
             "its room is set aside, and the pods there are terminating"});
}

Turn* Round::WakeTwin(const Turn& turn) {
  const std::optional<Backlog::Woken> twin =
      turn.asleep ? backlog.WakeNext(*turn.job) : std::nullopt;
  return twin ? &turns.emplace_back(Turn::For(*twin, profile, now)) : nullptr;
}

void Screen(const Round& round, Turns& turns) {
  for (Turn& turn : turns) {
    if (const std::optional<Wait> wait = Impediment(round, *turn.job, turn.gang)) turn.Stop(*wait);
  }
}

}  // namespace berth::engine
