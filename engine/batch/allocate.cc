#include <queue>

#include "engine/batch/round.h"

namespace berth::engine {
namespace {

enum class Step : uint8_t { kStarted, kMustBorrow, kRefused };

// Starts a party if its queue, the nodes and the holds allow it. Otherwise says why in the turn.
Step Try(Round& round, Turn& turn, Party party, bool may_borrow) {
  Job& job = *turn.job;
  const bool for_quorum = !turn.gang.quorum.Met();
  const Resources least = party.LeastNeed();
  const auto wait_in_line = [&](const Quota::Verdict& verdict) {
    if (for_quorum && !job.hopeless && !turn.asleep)
      round.holds.Set(round.StandingOf(turn, verdict.borrowing), job.queue, least,
                      !verdict.refusal);
  };
  // Empty if the verdict lets it go on.
  const auto heed = [&](const Quota::Verdict& verdict) -> std::optional<Step> {
    if (!verdict.refusal && (may_borrow || !verdict.borrowing)) return std::nullopt;
    wait_in_line(verdict);
    if (!verdict.refusal) return Step::kMustBorrow;
    turn.minds_jobs = true;
    for (const Task* task : party.orders.front())
      turn.waits.push_back({task->pod, verdict.refusal->cause, verdict.refusal->message});
    return Step::kRefused;
  };
  const auto lacks_room = [&](const Quota::Verdict& verdict) {
    if (turn.explain)
      std::ranges::move(round.seating().Explain(job, party), std::back_inserter(turn.waits));
    wait_in_line(verdict);
    return Step::kRefused;
  };

  Quota::Verdict verdict = round.quota.Judge(job.queue, least);
  if (const auto step = heed(verdict)) return *step;

  // Holds cost more to work out, so they are looked at only for a job that could otherwise start.
  // A half-bound gang passes them: it holds room that it cannot use until it is whole.
  const auto held_quota = [&] {
    return turn.gang.half_bound || round.holds.Empty()
               ? Totals()
               : round.holds.QuotaAgainst(round.StandingOf(turn, false), job.queue, round.now);
  };
  const auto affordable = [&](const Resources& need) {
    return !round.quota.Judge(job.queue, need, held_quota()).refusal;
  };
  std::vector<Seat> seats = round.seating().Find(party, affordable);
  if (seats.empty()) return lacks_room(verdict);

  const Totals held = held_quota();
  const auto judge = [&] {
    Quota::Verdict judged = round.quota.Judge(job.queue, NeedOf(seats), held);
    if (judged.refusal && !held.Empty())
      judged.refusal->message += ", counting what is held for jobs that are ahead of it";
    return judged;
  };
  if (!held.Empty() || party.orders.front().size() > 1) verdict = judge();
  if (const auto step = heed(verdict)) return *step;
  if (auto filter =
          turn.gang.half_bound || round.holds.Empty()
              ? nullptr
              : round.holds.RoomAgainst(round.StandingOf(turn, verdict.borrowing), round.now)) {
    party.rules.plugins.Add(std::move(filter));
    seats = round.seating().Find(party, affordable);
    turn.minds_jobs |= seats.empty();
    if (seats.empty()) return lacks_room(verdict);
    if (const auto step = heed(judge())) return *step;
  }
  round.Start(turn, seats);
  return Step::kStarted;
}

// Takes one job forward a step at a time: its quorum, then one pod more with each step, so that
// other jobs and queues get their turns in between.
class Advance {
 public:
  Advance(Round& round, Turn& turn) : round_(round), turn_(turn) {}

  const Turn& turn() const { return turn_; }
  bool started() const { return started_; }

  // Returns whether it can go on, under the same terms.
  bool Next(bool may_borrow) {
    if (!turn_.gang.quorum.Met()) return StartQuorum(may_borrow);
    if (spare_.empty()) {
      spare_ = Party(round_.profile, round_.state, *turn_.job, turn_.gang).orders.front();
      std::ranges::reverse(spare_);
    }
    if (spare_.back()->stage == Task::Stage::kWaiting && !StartSpare(*spare_.back(), may_borrow))
      return false;
    spare_.pop_back();
    turn_.stopped = spare_.empty();
    return !turn_.stopped;
  }

 private:
  bool StartQuorum(bool may_borrow) {
    const Step step =
        Try(round_, turn_, {round_.profile, round_.state, *turn_.job, turn_.gang}, may_borrow);
    started_ |= step == Step::kStarted;
    turn_.starving = turn_.waiting = step == Step::kRefused;
    std::erase_if(turn_.gang.pending,
                  [](const Task* task) { return task->stage != Task::Stage::kWaiting; });
    turn_.stopped = turn_.waiting || turn_.gang.pending.empty();
    return step == Step::kStarted && !turn_.stopped;
  }

  // Returns false if the pod has to wait for the borrowers' turn.
  bool StartSpare(Task& task, bool may_borrow) {
    if (refused_ && Alike(*refused_, *task.pod) && refused_->labels == task.pod->labels) {
      if (!turn_.waits.empty()) turn_.waits.emplace_back(turn_.waits.back()).pod = task.pod;
      return true;
    }
    const Step step =
        Try(round_, turn_, {RulesFor(round_.profile, round_.state, *turn_.job), &task}, may_borrow);
    refused_ = step == Step::kRefused ? task.pod.get() : nullptr;
    turn_.waiting |= step == Step::kRefused;
    return step != Step::kMustBorrow;
  }

  Round& round_;
  Turn& turn_;
  std::vector<Task*> spare_;  // The next is last.
  const Pod* refused_ = nullptr;
  bool started_ = false;
};

template <class T>
using LowestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

void AllocatePass(Round& round, std::deque<Advance>& advances, bool may_borrow) {
  using JobEntry = std::tuple<OrderKey, Time, std::string_view, Advance*>;
  const auto job_entry = [&](Advance& advance) {
    const Turn& turn = advance.turn();
    const bool started = turn.gang.quorum.Met();
    OrderKey key;
    key.reserve(1 + round.profile.job_orders.size());
    key.push_back(turn.gang.half_bound && !started ? 0. : 1.);
    for (const JobOrder& order : round.profile.job_orders)
      order(round.situation(), *turn.job, started, key);
    return JobEntry(std::move(key), turn.job->created, turn.job->key, &advance);
  };
  const auto queue_entry = [&](const std::string& queue) {
    OrderKey key;
    for (const QueueOrder& order : round.profile.queue_orders) order(round.situation(), queue, key);
    return std::pair(std::move(key), queue);
  };

  std::map<std::string, LowestFirst<JobEntry>> jobs;
  for (Advance& advance : advances) {
    if (!advance.turn().stopped) jobs[advance.turn().job->queue].push(job_entry(advance));
  }
  LowestFirst<std::pair<OrderKey, std::string>> queues;
  for (const auto& [queue, waiting] : jobs)
    queues.push(jobs.size() > 1 ? queue_entry(queue) : std::pair(OrderKey(), queue));
  while (!queues.empty()) {
    const auto [key, queue] = queues.top();
    queues.pop();
    // Keys only grow, so one that is out of date just goes back.
    if (!queues.empty()) {
      if (auto present = queue_entry(queue); present.first != key) {
        queues.push(std::move(present));
        continue;
      }
    }
    LowestFirst<JobEntry>& waiting = jobs[queue];
    Advance& advance = *std::get<Advance*>(waiting.top());
    waiting.pop();
    if (advance.Next(may_borrow)) waiting.push(job_entry(advance));
    if (Turn* twin = advance.started() ? round.WakeTwin(advance.turn()) : nullptr)
      waiting.push(job_entry(advances.emplace_back(round, *twin)));
    if (!waiting.empty()) queues.emplace(key, queue);
  }
}

bool IsBestEffort(const Task* task) {
  return task->pod->shape.requests.size() == 1 && task->pod->shape.container_devices.empty();
}

}  // namespace

void Allocate(Round& round, Turns& turns, bool best_effort) {
  const auto takes_part = [&](const Turn& turn) {
    return !turn.stopped && std::ranges::all_of(turn.gang.pending, IsBestEffort) == best_effort;
  };
  if (std::ranges::none_of(turns, takes_part)) return;
  std::deque<Advance> advances;
  for (Turn& turn : turns) {
    if (!takes_part(turn)) continue;
    if (best_effort && !round.profile.backfill) {
      turn.Stop({nullptr, Wait::Cause::kUnsupported,
                 "a pod that requests nothing needs the action backfill"});
    } else {
      advances.emplace_back(round, turn);
    }
  }
  for (const bool may_borrow : {false, true}) AllocatePass(round, advances, may_borrow);
}

bool TryToStart(Round& round, Turn& turn) {
  return Try(round, turn, {round.profile, round.state, *turn.job, turn.gang}, true) ==
         Step::kStarted;
}

}  // namespace berth::engine
