#include "engine/node/node_picker.h"

#include "engine/plugins/node_filters.h"
#include "engine/plugins/node_scorers.h"
#include "engine/plugins/selection.h"
#include "engine/plugins/taints.h"

namespace berth::engine {

Pipeline<Node> DefaultNodePipeline(std::vector<std::string> accelerators) {
  Pipeline<Node> pipeline;
  pipeline.Add(std::make_unique<SelectionFilter<Node>>());
  pipeline.Add(std::make_unique<TaintFilter<Node>>());
  pipeline.Add(MakeResourceFilter());
  pipeline.Add(MakeHostPortFilter());
  pipeline.Add(MakePodAffinityFilter());
  pipeline.Add(MakeSpreadFilter());
  // What the pod or the node's owner asks for outweighs packing.
  pipeline.Add(MakeSoftTaintScorer(3));
  pipeline.Add(MakeNodePreferenceScorer(2));
  pipeline.Add(MakePackingScorer(std::move(accelerators), 1));
  return pipeline;
}

std::optional<Slot> NodePicker::Pick(const Pod& pod) {
  // About 16 MiB of scores. An evaluation that is dropped costs one pass over the nodes to remake.
  constexpr size_t kMostCells = size_t{2} << 20;
  if (evaluations_.size() * (nodes_.SlotLimit() + 256) > kMostCells) evaluations_.clear();
  return pipeline_.Best(nodes_, pod, evaluations_[pod.shape]);
}

Explanation NodePicker::Explain(const Pod& pod) const {
  return pipeline_.Explain(nodes_, pod, nodes_.live());
}

}  // namespace berth::engine
