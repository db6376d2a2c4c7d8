#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/node/node_table.h"
#include "engine/pipeline.h"

namespace berth::engine {

// All filters, with packing for these accelerator resources.
Pipeline<Node> DefaultNodePipeline(std::vector<std::string> accelerators);

// Runs a pipeline on one table, keeping an evaluation for each shape of pod that it meets.
class NodePicker {
 public:
  NodePicker(const NodeTable& nodes, Pipeline<Node> pipeline)
      : nodes_(nodes), pipeline_(std::move(pipeline)) {}

  std::optional<Slot> Pick(const Pod& pod);
  Explanation Explain(const Pod& pod) const;

 private:
  const NodeTable& nodes_;
  Pipeline<Node> pipeline_;
  std::unordered_map<PodShape, Evaluation, PodShapeHash> evaluations_;
};

}  // namespace berth::engine
