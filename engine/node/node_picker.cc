#include "engine/node/node_picker.h"

namespace berth::engine {

std::optional<Slot> NodePicker::Pick(const Pod& pod, const Pipeline<Node>& extra) {
  // About 16 MiB of scores. An evaluation that is dropped costs one pass over the nodes to remake.
  constexpr size_t kMostCells = size_t{2} << 20;
  if (evaluations_.size() * (nodes_.SlotLimit() + 256) > kMostCells) evaluations_.clear();
  return pipeline_.Best(nodes_, pod, evaluations_[pod.shape], extra);
}

Bitset NodePicker::Passing(const Pod& pod, Bitset candidates, const Pipeline<Node>& extra) const {
  pipeline_.NarrowAll(nodes_, pod, candidates, nullptr);
  extra.NarrowAll(nodes_, pod, candidates, nullptr);
  return candidates;
}

bool NodePicker::Fits(const Pod& pod, Slot slot, const Pipeline<Node>& extra) const {
  Bitset one;
  one.Set(slot);
  return Passing(pod, std::move(one), extra).Has(slot);
}

Explanation NodePicker::Explain(const Pod& pod, const Pipeline<Node>& extra) const {
  return pipeline_.Explain(nodes_, pod, nodes_.live(), extra);
}

}  // namespace berth::engine
