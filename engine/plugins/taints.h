#pragma once

#include "engine/plugin.h"
#include "engine/taint.h"

namespace berth::engine {

template <class Level>
concept Taintable = requires(const typename Level::Request& request, const Level& candidate) {
  { request.IsBarredBy(candidate.taints.front(), candidate) } -> std::same_as<bool>;
};

// Keeps work off the nodes or clusters whose taints it does not tolerate.
template <Taintable Level>
class TaintFilter : public Filter<Level> {
 public:
  void Narrow(const typename Level::Table& table, const typename Level::Request& request,
              Bitset& candidates, Explanation* why) const override {
    (candidates & table.tainted()).ForEach([&](Slot slot) {
      for (const Taint& taint : table[slot].taints) {
        if (!request.IsBarredBy(taint, table[slot])) continue;
        candidates.Set(slot, false);
        if (why) {
          Refusal refusal{"taints", Refusal::Reason::kTaint, taint.ToString()};
          refusal.candidates.Set(slot);
          why->Add(std::move(refusal));
        }
        return;
      }
    });
  }
};

}  // namespace berth::engine
