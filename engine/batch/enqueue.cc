#include "engine/batch/commitments.h"
#include "engine/batch/round.h"

namespace berth::engine {
namespace {

// One refusal in a tier is final. So is a permit, in a tier without one.
std::optional<Wait> Refusal(const Round& round, const Job& job, const Commitments& commitments) {
  for (const std::vector<Admission>& tier : round.profile.admission_tiers) {
    bool permitted = false;
    for (const Admission& admission : tier) {
      Vote vote = admission(round.situation(), job, commitments);
      if (vote.refusal) return vote.refusal;
      permitted |= vote.permits;
    }
    if (permitted) break;
  }
  return std::nullopt;
}

void AdmitInOrder(const Round& round, std::vector<Turn*> applicants) {
  std::ranges::stable_sort(applicants, {}, [](const Turn* turn) {
    return std::pair(-turn->job->priority, turn->job->created);
  });
  Commitments commitments(
      round.state, std::ranges::count(round.profile.evicting, Profile::Evicting::kPreempt) > 0);
  for (Turn* turn : applicants) {
    Job& job = *turn->job;
    std::optional<Wait> refusal = Refusal(round, job, commitments);
    if (!refusal) {
      job.admitted = true;
      if (!job.hopeless) commitments.Admit(job);
      continue;
    }
    if (!job.hopeless && !Refusal(round, job, Commitments())) {
      commitments.KeepPlace(job, job.created + round.profile.hold_after <= round.now);
    }
    refusal->message =
        fmt::format("PodGroup {} is not admitted: {}", job.group->name, refusal->message);
    turn->Stop(*refusal);
    turn->minds_jobs = true;
  }
}

}  // namespace

void Enqueue(const Round& round, Turns& turns) {
  std::optional<bool> beside_volcano;
  const auto trusts_status = [&] {
    if (!beside_volcano) beside_volcano = round.state.BesideVolcano();
    return !*beside_volcano;
  };
  std::vector<Turn*> applicants;
  for (Turn& turn : turns) {
    Job& job = *turn.job;
    if (turn.stopped || job.admitted) continue;
    job.admitted = !round.profile.enqueue || !job.group || job.group->min_resources.empty() ||
                   !job.allocated.Empty() || (job.group->admitted && trusts_status());
    if (!job.admitted) applicants.push_back(&turn);
  }
  if (!applicants.empty()) AdmitInOrder(round, std::move(applicants));

  for (Turn& turn : turns) {
    if (turn.stopped) continue;
    Quorum at_best = turn.gang.quorum;
    for (const Task* task : turn.gang.pending) at_best.Count(*task->pod);
    turn.stopped = turn.gang.pending.empty();
    if (turn.stopped || at_best.Met()) continue;
    turn.Stop({nullptr, Wait::Cause::kGangIncomplete,
               fmt::format("PodGroup {} needs {} that can be scheduled", turn.job->group->name,
                           at_best.Shortfall())});
  }
}

}  // namespace berth::engine
