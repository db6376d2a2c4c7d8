#include "engine/batch/round.h"

namespace berth::engine {

void FindStuck(const Round& round, Turns& turns) {
  const bool one_queue = round.state.usage().size() - round.state.usage().count("") == 1;
  int64_t lowest = INT64_MAX;
  for (const Turn& turn : turns) {
    if (!turn.stopped) lowest = std::min(lowest, turn.job->priority);
  }
  for (Turn& turn : turns) {
    const Job& job = *turn.job;
    if (turn.stopped || turn.gang.quorum.Met() || job.hopeless || turn.asleep ||
        round.holds.Has(job.key))
      continue;
    // Such a job holds nothing against the others here, and moves no queue's share.
    if (one_queue && job.priority == lowest &&
        round.now < turn.gang.waiting_since + round.profile.hold_after)
      continue;
    const Party party(round.profile, round.state, job, turn.gang);
    turn.starving = round.quota.Judge(job.queue, party.LeastNeed()).refusal ||
                    round.seating().Find(party).empty();
  }
}

void LineUp(Round& round, Turns& turns) {
  for (Turn& turn : turns) {
    const Job& job = *turn.job;
    if (!std::exchange(turn.starving, false) || job.hopeless) continue;
    const Resources least = Party(round.profile, round.state, job, turn.gang).LeastNeed();
    const Quota::Verdict verdict = round.quota.Judge(job.queue, least);
    round.holds.Set(round.StandingOf(turn, verdict.borrowing), job.queue, least, !verdict.refusal);
  }
}

}  // namespace berth::engine
