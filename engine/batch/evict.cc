

#include "engine/batch/victim_search.h"

namespace berth::engine {
namespace {

using Evicting = Profile::Evicting;

// Preempt takes from the claimant's own queue, and reclaim from queues that are over their shares.
Candidates CandidatesFor(const Round& round, const Job& claimant, Evicting kind) {
  using Rank = std::pair<size_t, int64_t>;  // Nearer queues, then lower priorities.
  std::vector<std::pair<Rank, Task*>> ranked;
  for (const auto& [queue, usage] : round.state.usage()) {
    const bool reclaiming = kind == Evicting::kReclaim;
    if ((queue != claimant.queue) != reclaiming ||
        (reclaiming && !round.quota.IsOverShare(queue))) {
      continue;
    }
    const int64_t highest =
        claimant.priority - (round.profile.preempt_by == Profile::PreemptBy::kPriority);
    const size_t distance = round.quota.Distance(claimant.queue, queue);
    for (const auto& [key, job] : usage.jobs) {
      if (!reclaiming && job->priority > highest) continue;
      for (auto& [name, task] : job->tasks) {
        if (task.ours && task.placed && task.Counts())
          ranked.emplace_back(Rank(distance, job->priority), &task);
      }
    }
  }
  // Of equals, those that free most go first, so that fewer are needed; then the newest, and the
  // highest index of a job, which have the least work to lose.
  std::ranges::stable_sort(ranked, [](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    const auto key = [](const Task* task) {
      return std::tuple(SizeOf(*task->pod), task->job->created, task->pod->name.size(),
                        std::string_view(task->pod->name));
    };
    return key(b.second) < key(a.second);
  });

  Candidates candidates;
  int64_t importance = 0;
  for (size_t i = 0; i < ranked.size(); ++i) {
    importance += i > 0 && ranked[i].first != ranked[i - 1].first;
    const Candidates::Entry entry{ranked[i].second, importance};
    candidates.all.push_back(entry);
    if (const auto slot = round.state.nodes().Find(entry.task->node))
      candidates.by_node[*slot].push_back(entry);
  }
  return candidates;
}

constexpr size_t kMostRemembered = 8;

// Whether two jobs of one queue and priority that have not started ask for just the same.
bool AreTwins(const Turn& a, const Turn& b) {
  const auto terms = [](const Job& job) {
    static const PodGroup kNone;
    const PodGroup& group = job.group ? *job.group : kNone;
    return std::tie(group.min_member, group.role_minima, group.topology, group.annotations);
  };
  const auto same = [](const Task* one, const Task* other) {
    return Alike(*one->pod, *other->pod) && one->pod->ns == other->pod->ns &&
           one->pod->labels == other->pod->labels;
  };
  return a.gang.pending.size() == a.job->tasks.size() &&
         b.gang.pending.size() == b.job->tasks.size() && terms(*a.job) == terms(*b.job) &&
         std::ranges::equal(a.gang.pending, b.gang.pending, same);
}

class Evictor {
 public:
  explicit Evictor(Round& round) : round_(round), gone_(round.state) {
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
    const Candidates& candidates = may_evict ? CachedCandidates(job, kind) : none_;
    // Any other job moves the shares, and with them who can be reclaimed from.
    turn.minds_jobs |= !candidates.all.empty() || (reclaiming && may_evict);
    if (candidates.all.empty() && gone_.tasks().empty()) return;

    // The jobs come in the order of the line, so one that is just like a failed one fares no
    // better.
    std::vector<const Turn*>& failed = failed_[{
        kind, job.queue, job.priority, PodShapeHash()(turn.gang.pending.front()->pod->shape)}];
    if (may_evict &&
        std::ranges::any_of(failed, [&](const Turn* other) { return AreTwins(*other, turn); }))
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
  const Candidates& CachedCandidates(const Job& job, Evicting kind) {
    const auto [cached, added] =
        candidates_.try_emplace({kind, job.queue, kind == Evicting::kPreempt ? job.priority : 0});
    if (added) cached->second = CandidatesFor(round_, job, kind);
    return cached->second;
  }

  std::optional<Displacement> Search(const Turn& turn, const Candidates& candidates,
                                     bool reclaiming) {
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
  const Candidates none_;
  std::map<std::tuple<Evicting, std::string, int64_t>, Candidates> candidates_;
  std::map<std::tuple<Evicting, std::string, int64_t, size_t>, std::vector<const Turn*>> failed_;
};

}  // namespace

void Evict(Round& round, std::vector<Turn>& turns) {
  std::vector<Turn*> starving;
  for (Turn& turn : turns) {
    if (turn.starving && !turn.job->hopeless) starving.push_back(&turn);
  }
  if (starving.empty() || round.profile.evicting.empty()) return;
  std::ranges::sort(starving, std::less(),
                    [&](const Turn* turn) { return round.StandingOf(*turn, false); });
  Evictor evictor(round);
  for (const Evicting kind : round.profile.evicting) {
    for (Turn* turn : starving) {
      if (turn->starving) evictor.Serve(*turn, kind);
    }
  }
}

}  // namespace berth::engine
