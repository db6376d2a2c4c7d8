#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/plugin.h"

namespace berth::engine {

// What a pipeline has worked out for one shape of request, kept so that the next request of that
// shape redoes only the rows that changed.
struct Evaluation {
  struct Leader {
    int64_t score = INT64_MIN;
    Slot slot = kNoSlot;
  };

  uint64_t version = 0;  // Zero starts afresh.
  Bitset feasible;
  std::vector<int64_t> scores;
  std::vector<Leader> leaders;  // The best of each block.
};

// Filters, scores, selects and explains. It considers every candidate, and equal scores go to the
// first name.
template <class Level>
class Pipeline {
 public:
  using Table = typename Level::Table;
  using Request = typename Level::Request;

  struct Ranked {
    Slot slot = 0;
    int64_t score = 0;
  };

  void Add(std::shared_ptr<const Filter<Level>> filter) {
    (filter->reach() == Reach::kOwnRow ? row_filters_ : table_filters_)
        .push_back(std::move(filter));
  }

  void Add(std::shared_ptr<const Scorer<Level>> scorer) { scorers_.push_back(std::move(scorer)); }

  template <class Plugin>
  void AddBoth(const std::shared_ptr<Plugin>& filter_and_scorer) {
    Add(std::shared_ptr<const Filter<Level>>(filter_and_scorer));
    Add(std::shared_ptr<const Scorer<Level>>(filter_and_scorer));
  }

  // The best candidate. `kept` belongs to this table and to the request's shape. The plugins of
  // `extra` are for this request alone, so nothing of theirs is kept.
  std::optional<Slot> Best(const Table& table, const Request& request, Evaluation& kept,
                           const Pipeline& extra = {}) const {
    Refresh(table, request, kept);
    Bitset allowed = kept.feasible;
    Narrow(table_filters_, table, request, allowed, nullptr);
    extra.NarrowAll(table, request, allowed, nullptr);
    if (allowed.Empty()) return std::nullopt;

    std::vector<int64_t> scores;
    const auto add = [&](const Scorer<Level>& scorer) {
      if (!scorer.Applies(table, request)) return;
      if (scores.empty()) scores = kept.scores;
      scorer.Score(table, request, allowed, scores);
    };
    for (const auto& scorer : scorers_) {
      if (scorer->reach() == Reach::kWholeTable) add(*scorer);
    }
    for (const auto& scorer : extra.scorers_) add(*scorer);

    Contest contest{table.NameRanks()};
    if (!scores.empty()) {
      allowed.ForEach([&](Slot slot) { contest.Enter({scores[slot], slot}); });
      return contest.winner.slot;
    }
    // No candidate beats its block's leader, so a block is searched only if that one is ruled out.
    for (size_t block = 0; block < kept.leaders.size(); ++block) {
      const Leader& leader = kept.leaders[block];
      if (!contest.WouldWin(leader)) continue;
      if (allowed.Has(leader.slot)) {
        contest.winner = leader;
      } else {
        allowed.ForEachIn(block, [&](Slot slot) { contest.Enter({kept.scores[slot], slot}); });
      }
    }
    return contest.winner.slot;
  }

  // The two halves of NarrowAll. The first depends only on the table and the request's shape.
  void NarrowByRow(const Table& table, const Request& request, Bitset& candidates,
                   Explanation* why) const {
    Narrow(row_filters_, table, request, candidates, why);
  }
  void NarrowByTable(const Table& table, const Request& request, Bitset& candidates,
                     Explanation* why) const {
    Narrow(table_filters_, table, request, candidates, why);
  }

  void NarrowAll(const Table& table, const Request& request, Bitset& candidates,
                 Explanation* why) const {
    NarrowByRow(table, request, candidates, why);
    NarrowByTable(table, request, candidates, why);
  }

  // The best `count` of `candidates` that pass the filters, best first.
  std::vector<Ranked> Top(const Table& table, const Request& request, Bitset candidates,
                          size_t count) const {
    NarrowAll(table, request, candidates, nullptr);
    std::vector<int64_t> scores(table.SlotLimit());
    for (const auto& scorer : scorers_) {
      if (scorer->Applies(table, request)) scorer->Score(table, request, candidates, scores);
    }

    std::vector<Ranked> ranking;
    candidates.ForEach([&](Slot slot) { ranking.push_back({slot, scores[slot]}); });
    const auto end = ranking.begin() + static_cast<ptrdiff_t>(std::min(count, ranking.size()));
    std::partial_sort(ranking.begin(), end, ranking.end(), [&](const Ranked& a, const Ranked& b) {
      if (a.score != b.score) return a.score > b.score;
      for (const auto& scorer : scorers_) {
        if (const int verdict = scorer->BreakTie(table, a.slot, b.slot)) return verdict > 0;
      }
      return table.NameRanks()[a.slot] < table.NameRanks()[b.slot];
    });
    ranking.erase(end, ranking.end());
    return ranking;
  }

  Explanation Explain(const Table& table, const Request& request, Bitset candidates,
                      const Pipeline& extra = {}) const {
    Explanation why{.considered = candidates.Count()};
    NarrowAll(table, request, candidates, &why);
    extra.NarrowAll(table, request, candidates, &why);
    why.fitting = candidates.Count();
    return why;
  }

 private:
  using Filters = std::vector<std::shared_ptr<const Filter<Level>>>;

  using Leader = Evaluation::Leader;

  struct Contest {
    bool WouldWin(const Leader& entrant) const {
      if (entrant.score != winner.score) return entrant.score > winner.score;
      return entrant.slot != kNoSlot &&
             (winner.slot == kNoSlot || ranks[entrant.slot] < ranks[winner.slot]);
    }

    void Enter(const Leader& entrant) {
      if (WouldWin(entrant)) winner = entrant;
    }

    std::span<const uint32_t> ranks;
    Leader winner;
  };

  static void Narrow(const Filters& filters, const Table& table, const Request& request,
                     Bitset& candidates, Explanation* why) {
    size_t block = 0;  // Filters only take away, so the blocks before this one stay empty.
    for (const auto& filter : filters) {
      while (block < candidates.BlockCount() && candidates.Block(block) == 0) ++block;
      if (block >= candidates.BlockCount()) return;
      filter->Narrow(table, request, candidates, why);
    }
  }

  void Refresh(const Table& table, const Request& request, Evaluation& kept) const {
    if (kept.version == table.version()) return;
    if (kept.version == 0) {
      kept.feasible = {};
      kept.leaders.clear();
    }
    const Bitset changed = kept.version == 0 ? table.live() : table.ChangedSince(kept.version);
    kept.version = table.version();

    Bitset passing = changed & table.live();
    Narrow(row_filters_, table, request, passing, nullptr);
    kept.feasible -= changed;
    kept.feasible |= passing;

    kept.scores.resize(table.SlotLimit());
    passing.ForEach([&](Slot slot) { kept.scores[slot] = 0; });
    for (const auto& scorer : scorers_) {
      if (scorer->reach() == Reach::kOwnRow) scorer->Score(table, request, passing, kept.scores);
    }

    kept.leaders.resize(changed.BlockCount());
    const std::span<const uint32_t> ranks = table.NameRanks();
    for (size_t block = 0; block < kept.leaders.size(); ++block) {
      if (changed.Block(block) == 0) continue;
      // A leader that is untouched can only be beaten by those that changed.
      Leader& leader = kept.leaders[block];
      const bool stands = !changed.Has(leader.slot);
      Contest contest{ranks, stands ? leader : Leader()};
      (stands ? passing : kept.feasible).ForEachIn(block, [&](Slot slot) {
        contest.Enter({kept.scores[slot], slot});
      });
      leader = contest.winner;
    }
  }

  Filters row_filters_;
  Filters table_filters_;
  std::vector<std::shared_ptr<const Scorer<Level>>> scorers_;
};

}  // namespace berth::engine
