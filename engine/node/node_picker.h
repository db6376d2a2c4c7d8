#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "engine/node/reserver.h"
#include "engine/pipeline.h"

namespace berth::engine {

class Mix;

// Whether a pick may go by the mix of pods that this scheduler happens to have seen.
enum class Foresight : uint8_t { kNone, kLearned };

// Runs a pipeline on one table, keeping an evaluation for each shape of pod that it meets. `extra`
// holds the plugins that belong to one job or one attempt.
class NodePicker {
 public:
  // With a mix and a weight, packing adds to the pipeline's scores.
  NodePicker(NodeTable& nodes, const Pipeline<Node>& pipeline, const Mix* mix = nullptr,
             int64_t packing_weight = 0);
  ~NodePicker();

  NodeTable& nodes() { return nodes_; }

  std::optional<Spot> Pick(const Pod& pod, const Pipeline<Node>& extra,
                           Foresight foresight = Foresight::kNone);
  Bitset Passing(const Pod& pod, Bitset candidates, const Pipeline<Node>& extra) const;
  bool Fits(const Pod& pod, Slot slot, const Pipeline<Node>& extra) const;
  Explanation Explain(const Pod& pod, const Pipeline<Node>& extra) const;

 private:
  struct Lane;

  // What the filters that judge rows alone had to say.
  struct RowVerdict {
    Explanation why;
    Bitset passing;
  };

  NodeTable& nodes_;
  const Pipeline<Node>& pipeline_;
  const Mix* mix_;
  int64_t packing_weight_;
  std::unique_ptr<Lane> learned_;  // Each is made when it is first used.
  std::unique_ptr<Lane> unlearned_;

  mutable uint64_t explained_version_ = 0;
  mutable std::unordered_map<PodShape, RowVerdict, PodShapeHash> explained_;
};

}  // namespace berth::engine
