#include "engine/batch/lifted.h"
#include "engine/batch/round.h"

namespace berth::engine {
namespace {

// Takes back the job's nominated seats, and returns them if they still fit and meet its quorum.
std::vector<Seat> TakeBack(Round& round, const Turn& turn, const std::vector<Seat>& seats) {
  for (const Seat& seat : seats) round.state.Unseat(*seat.task);
  if (round.quota.Judge(turn.job->queue, NeedOf(seats)).refusal) return {};
  return round.seating().Recheck(seats, RulesFor(round.profile, round.state, *turn.job).plugins);
}

// In the order in which they could be placed again. Empty, and given up, if they are of no use now.
std::vector<Seat> NominatedSeats(Round& round, const Turn& turn) {
  std::vector<Task*> nominated;
  for (auto& [name, task] : turn.job->tasks) {
    if (task.stage == Task::Stage::kNominated) nominated.push_back(&task);
  }
  std::ranges::sort(nominated, {}, &Task::seated_as);
  std::vector<Seat> seats;
  Quorum quorum = turn.gang.quorum;
  for (Task* task : nominated) {
    const std::optional<Slot> slot = round.state.nodes().Find(task->node);
    if (!slot || std::ranges::count(turn.gang.pending, task) == 0) continue;
    seats.push_back({task, *slot, task->placed});
    quorum.Count(*task->pod);
  }
  if (!turn.stopped && quorum.Met() && seats.size() == nominated.size()) return seats;
  for (Task* task : nominated) round.state.Unseat(*task);
  round.freed_room |= !nominated.empty();
  return {};
}

}  // namespace

void FollowUpNominations(Round& round, Turns& turns) {
  std::vector<std::pair<Turn*, std::vector<Seat>>> still_waiting;
  for (Turn& turn : turns) {
    std::vector<Seat> seats = NominatedSeats(round, turn);
    if (seats.empty()) continue;
    if (const std::vector<Seat> ready = TakeBack(round, turn, seats); !ready.empty()) {
      round.Start(turn, ready);
    } else if (TryToStart(round, turn)) {
      round.freed_room = true;  // Room came free elsewhere first.
    } else {
      round.Nominate(turn, seats);
      still_waiting.emplace_back(&turn, std::move(seats));
      continue;
    }
    std::erase_if(turn.gang.pending,
                  [](const Task* task) { return task->stage != Task::Stage::kWaiting; });
    turn.stopped = turn.gang.pending.empty();
    turn.explain = true;  // Its spare pods wait for another reason now.
  }
  if (still_waiting.empty()) return;

  Lifted gone(round.state);
  gone.LiftLeaving(round.now);
  for (const auto& [turn, seats] : still_waiting) {
    if (const std::vector<Seat> promised = TakeBack(round, *turn, seats); !promised.empty()) {
      round.Nominate(*turn, promised);
    } else {
      *turn = {turn->job, turn->gang, true, turn->note};
      round.freed_room = true;
    }
  }
}

}  // namespace berth::engine
