#include <queue>

#include "engine/batch/victim_search.h"

namespace berth::engine {
namespace {

using Evicting = Profile::Evicting;

// Preempt takes from the claimant's own queue, and reclaim from queues that are over their shares.
Candidates::Terms TermsFor(const Round& round, const Job& claimant, Evicting kind) {
  if (kind == Evicting::kPreempt) {
    const int64_t highest =
        claimant.priority - (round.profile.preempt_by == Profile::PreemptBy::kPriority);
    if (round.state.UsageOf(claimant.queue).jobs_by_priority.begin()->first > highest) return {};
    return {{{claimant.queue, 0}}, highest};
  }
  Candidates::Terms terms{.highest_priority = INT64_MAX};
  for (const auto& [queue, usage] : round.state.usage()) {
    if (queue != claimant.queue && round.quota.IsOverShare(queue))
      terms.queues[queue] = round.quota.Distance(claimant.queue, queue);
  }
  return terms;
}

constexpr size_t kMostRemembered = 8;

// Whether two jobs that have not started would be judged the same, rules between pods included.
bool FareAlike(const Turn& a, const Turn& b) {
  const auto same = [](const Task* one, const Task* other) {
    return one->pod->ns == other->pod->ns && one->pod->labels == other->pod->labels;
  };
  return a.gang.pending.size() == a.job->tasks.size() &&
         b.gang.pending.size() == b.job->tasks.size() && AreTwins(*a.job, *b.job) &&
         std::ranges::equal(a.gang.pending, b.gang.pending, same);
}

class Evictor {
 public:
  explicit Evictor(Round& round) : round_(round), gone_(round.state), none_(round.state, {}) {
    gone_.LiftLeaving(round.now);
  }

  void Serve(Turn& turn, Evicting kind) {
    const Job& job = *turn.job;
    const bool reclaiming = kind == Evicting::kReclaim;
    const bool may_evict =
        (reclaiming ? round_.profile.quota.shares != QuotaSettings::Shares::kNone &&
                          round_.profile.quota.reclaims
                    : round_.profile.preempt_by != Profile::PreemptBy::kNothing) &&
        std::ranges::all_of(turn.gang.pending, [this](const Task* task) {
          return round_.state.MayPreempt(*task->pod);
        });
    Candidates& candidates = may_evict ? CachedCandidates(job, kind) : none_;
    // Any other job moves the shares, and with them who can be reclaimed from.
    turn.minds_jobs |= !candidates.Empty() || (reclaiming && may_evict);
    if (candidates.Empty() && gone_.tasks().empty()) return;

    // The jobs come in the order of the line, so one that is just like a failed one fares no
    // better.
    std::vector<const Turn*>& failed = failed_[{
        kind, job.queue, job.priority, PodShapeHash()(turn.gang.pending.front()->pod->shape)}];
    if (may_evict &&
        std::ranges::any_of(failed, [&](const Turn* other) { return FareAlike(*other, turn); }))
      return;
    const std::optional<Displacement> best = Search(turn, candidates, reclaiming);
    if (!best) {
      if (may_evict && failed.size() < kMostRemembered) failed.push_back(&turn);
      return;
    }
    failed_.clear();
    Eviction eviction{job.group ? "PodGroup " + job.key
                                : "pod " + turn.gang.pending.front()->pod->Key()};
    for (Task* victim : best->victims) {
      gone_.Lift(*victim);
      round_.state.Evict(*victim);
      eviction.victims.push_back(victim->pod);
    }
    if (!eviction.victims.empty()) round_.plan.evictions.push_back(std::move(eviction));
    round_.Nominate(turn, best->seats);
  }

 private:
  using CandidatesKey = std::tuple<Evicting, std::string, int64_t>;

  Candidates& CachedCandidates(const Job& job, Evicting kind) {
    // Sibling queues reclaim from the same pods, unless one has some of them. No name has a slash.
    const bool preempting = kind == Evicting::kPreempt;
    const CandidatesKey key{kind,
                            preempting || round_.quota.IsOverShare(job.queue)
                                ? job.queue
                                : round_.quota.ParentOf(job.queue) + "/",
                            preempting ? job.priority : 0};
    std::shared_ptr<Candidates>& known = candidates_[key];
    if (!known) known = round_.candidates.For(round_.state, TermsFor(round_, job, kind));
    return *known;
  }

  std::optional<Displacement> Search(const Turn& turn, Candidates& candidates, bool reclaiming) {
    const Job& job = *turn.job;
    Party party(round_.profile, round_.state, job, turn.gang);
    const Resources least = party.LeastNeed();
    const Totals held =
        round_.holds.QuotaAgainst(round_.StandingOf(turn, false), job.queue, round_.now);
    // A queue reclaims only up to its own share, or two of them would take turns for ever.
    const auto quota_allows = [&](const Resources& need) {
      const Quota::Verdict verdict = round_.quota.Judge(job.queue, need, held);
      return !verdict.refusal && !(reclaiming && verdict.borrowing);
    };
    const bool borrowing = round_.quota.Judge(job.queue, least, held).borrowing;
    if (reclaiming && borrowing) return std::nullopt;
    if (auto filter = round_.holds.RoomAgainst(round_.StandingOf(turn, borrowing), round_.now))
      party.rules.plugins.Add(std::move(filter));

    const auto& guards = reclaiming ? round_.profile.reclaim_guards : round_.profile.preempt_guards;
    std::optional<Displacement> best;
    for (size_t domain = 0; domain < party.rules.domains.size(); ++domain) {
      const Pipeline<Node> plugins = party.rules.PluginsFor(domain);
      for (const Order& order : party.orders) {
        auto found = VictimSearch(round_, job, least, candidates, guards, gone_, plugins)
                         .Run(order, party.quorum, quota_allows);
        if (found && (!best || found->Cost() < best->Cost())) best = std::move(found);
        if (best && best->victims.empty()) return best;
      }
    }
    return best;
  }

  Round& round_;
  Lifted gone_;
  Candidates none_;
  std::map<CandidatesKey, std::shared_ptr<Candidates>> candidates_;
  std::map<std::tuple<Evicting, std::string, int64_t, size_t>, std::vector<const Turn*>> failed_;
};

}  // namespace

void Evict(Round& round, Turns& turns) {
  const auto is_claimant = [](const Turn& turn) { return turn.starving && !turn.job->hopeless; };
  if (round.profile.evicting.empty() || std::ranges::none_of(turns, is_claimant)) return;
  Evictor evictor(round);
  for (const Evicting kind : round.profile.evicting) {
    using Claimant = std::pair<Standing, Turn*>;
    const auto behind = [](const Claimant& a, const Claimant& b) { return b.first < a.first; };
    std::priority_queue<Claimant, std::vector<Claimant>, decltype(behind)> line(behind);
    for (Turn& turn : turns) {
      if (is_claimant(turn)) line.emplace(round.StandingOf(turn, false), &turn);
    }
    while (!line.empty()) {
      Turn& turn = *line.top().second;
      line.pop();
      evictor.Serve(turn, kind);
      Turn* twin = turn.starving ? nullptr : round.WakeTwin(turn);
      if (!twin) continue;
      // It would have been refused just as the one before it was. It keeps the reason that it has.
      twin->stopped = twin->waiting = twin->starving = true;
      twin->minds_jobs = turn.minds_jobs;
      twin->explain = false;
      line.emplace(round.StandingOf(*twin, false), twin);
    }
  }
}

}  // namespace berth::engine
