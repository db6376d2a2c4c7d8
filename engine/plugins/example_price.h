// The example of docs/plugins.md: one plugin that serves both clusters and nodes.
#pragma once

#include <algorithm>
#include <string>

#include "base/json.h"
#include "engine/plugin.h"

namespace berth::engine {

// Rules out candidates whose label says that they cost more than a limit, and prefers the cheaper.
template <class Level>
class Price : public Filter<Level>, public Scorer<Level> {
 public:
  Price(std::string label, int64_t limit) : label_(std::move(label)), limit_(limit) {}

  void Narrow(const typename Level::Table& table, const typename Level::Request& /*request*/,
              Bitset& candidates, Explanation* why) const override {
    KeepOrRefuse(
        candidates, why, [&](Slot slot) { return PriceOf(table[slot]) <= limit_; },
        [&] {
          return Refusal{"price", Refusal::Reason::kOther, fmt::format("dearer than {}", limit_)};
        });
  }

  void Score(const typename Level::Table& table, const typename Level::Request& /*request*/,
             const Bitset& candidates, std::span<int64_t> scores) const override {
    candidates.ForEach([&](Slot slot) { scores[slot] += limit_ - PriceOf(table[slot]); });
  }

 private:
  // One that does not say is taken to cost the limit.
  int64_t PriceOf(const Level& candidate) const {
    const auto found = candidate.labels.find(label_);
    if (found == candidate.labels.end()) return limit_;
    return std::max<int64_t>(Json(found->second).Integer().value_or(limit_), 0);
  }

  std::string label_;
  int64_t limit_;
};

}  // namespace berth::engine
