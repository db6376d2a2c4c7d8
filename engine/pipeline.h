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
  uint64_t version = 0;
  Bitset feasible;
  std::vector<int64_t> scores;
  std::vector<std::optional<Slot>> best_of_block;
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

    Contest contest(table, scores.empty() ? kept.scores : scores);
    for (size_t block = 0; block < allowed.BlockCount(); ++block) {
      const std::optional<Slot> best = kept.best_of_block[block];
      if (scores.empty() && best && allowed.Has(*best)) {
        contest.Enter(*best);
      } else {
        allowed.ForEachIn(block, [&](Slot slot) { contest.Enter(slot); });
      }
    }
    return contest.winner;
  }

  void NarrowAll(const Table& table, const Request& request, Bitset& candidates,
                 Explanation* why) const {
    Narrow(row_filters_, table, request, candidates, why);
    Narrow(table_filters_, table, request, candidates, why);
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

  struct Contest {
    Contest(const Table& table, const std::vector<int64_t>& by_slot)
        : ranks(table.NameRanks()), scores(by_slot) {}

    void Enter(Slot slot) {
      if (!winner || scores[slot] > scores[*winner] ||
          (scores[slot] == scores[*winner] && ranks[slot] < ranks[*winner])) {
        winner = slot;
      }
    }

    const std::vector<uint32_t>& ranks;
    const std::vector<int64_t>& scores;
    std::optional<Slot> winner;
  };

  static void Narrow(const Filters& filters, const Table& table, const Request& request,
                     Bitset& candidates, Explanation* why) {
    for (const auto& filter : filters) {
      if (candidates.Empty()) return;
      filter->Narrow(table, request, candidates, why);
    }
  }

  void Refresh(const Table& table, const Request& request, Evaluation& kept) const {
    if (kept.version == table.version()) return;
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

    kept.best_of_block.resize(kept.feasible.BlockCount());
    for (size_t block = 0; block < kept.best_of_block.size(); ++block) {
      if (changed.Block(block) == 0) continue;
      Contest contest(table, kept.scores);
      kept.feasible.ForEachIn(block, [&](Slot slot) { contest.Enter(slot); });
      kept.best_of_block[block] = contest.winner;
    }
  }

  Filters row_filters_;
  Filters table_filters_;
  std::vector<std::shared_ptr<const Scorer<Level>>> scorers_;
};

}  // namespace berth::engine
