#pragma once

#include "engine/plugin.h"
#include "engine/selector.h"

namespace berth::engine {

template <class Level>
concept Selectable = requires(const typename Level::Request& request) {
  { request.selectors() } -> std::convertible_to<std::span<const Selector>>;
};

// A pod's node selector and required node affinity, or a Placement's predicates.
template <Selectable Level>
class SelectionFilter : public Filter<Level> {
 public:
  void Narrow(const typename Level::Table& table, const typename Level::Request& request,
              Bitset& candidates, Explanation* why) const override {
    if (request.selectors().empty()) return;
    const Bitset before = candidates;
    table.NarrowToAny(request.selectors(), candidates);
    if (why) {
      why->Add({"selection", Refusal::Reason::kSelector, {}, 0, 0, false, before - candidates});
    }
  }
};

}  // namespace berth::engine
