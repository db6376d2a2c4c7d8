#pragma once

#include <optional>
#include <unordered_map>

#include "engine/node/node_table.h"
#include "engine/pipeline.h"

namespace berth::engine {

// Runs a pipeline on one table, keeping an evaluation for each shape of pod that it meets. `extra`
// holds the plugins that belong to one job or one attempt.
class NodePicker {
 public:
  NodePicker(NodeTable& nodes, const Pipeline<Node>& pipeline)
      : nodes_(nodes), pipeline_(pipeline) {}

  NodeTable& nodes() { return nodes_; }

  std::optional<Slot> Pick(const Pod& pod, const Pipeline<Node>& extra);
  Bitset Passing(const Pod& pod, Bitset candidates, const Pipeline<Node>& extra) const;
  bool Fits(const Pod& pod, Slot slot, const Pipeline<Node>& extra) const;
  Explanation Explain(const Pod& pod, const Pipeline<Node>& extra) const;

 private:
  NodeTable& nodes_;
  const Pipeline<Node>& pipeline_;
  std::unordered_map<PodShape, Evaluation, PodShapeHash> evaluations_;
};

}  // namespace berth::engine
