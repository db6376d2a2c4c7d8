#pragma once

#include <absl/container/flat_hash_set.h>

#include <unordered_map>

#include "engine/node/pod.h"
#include "engine/pipeline.h"

namespace berth::engine {

// The evaluations of the shapes that recur. One that is dropped costs a pass over the nodes.
class EvaluationCache {
 public:
  // Valid until the next call.
  Evaluation& For(const PodShape& shape, size_t nodes);

  // For when the scores change though the table has not.
  void Void();

 private:
  struct Kept {
    Evaluation evaluation;
    uint64_t used_at = 0;
  };

  void DropLeastUsedHalf();

  std::unordered_map<PodShape, Kept, PodShapeHash> kept_;
  uint64_t uses_ = 0;
  // A shape is kept from its second use on, so those that never come back displace nothing.
  absl::flat_hash_set<size_t> met_;
  PodShape newest_shape_;
  Evaluation newest_;
};

}  // namespace berth::engine
