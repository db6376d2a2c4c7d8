#include "engine/node/evaluation_cache.h"

namespace berth::engine {
namespace {

// As many shapes as 16 MiB of scores hold, but at least this many on a cluster of any size.
constexpr size_t kMostScores = size_t{2} << 20;
constexpr size_t kFewestShapes = 512;
constexpr size_t kMostMet = 4096;

}  // namespace

Evaluation& EvaluationCache::For(const PodShape& shape, size_t nodes) {
  auto found = kept_.find(shape);
  if (found == kept_.end()) {
    if (met_.size() == kMostMet) met_.clear();
    if (met_.insert(PodShapeHash()(shape)).second) {
      newest_shape_ = shape;
      newest_.version = 0;
      return newest_;
    }
    if (kept_.size() >= std::max(kFewestShapes, kMostScores / (nodes + 256))) DropLeastUsedHalf();
    found = kept_.try_emplace(shape).first;
    if (shape == newest_shape_) found->second.evaluation = std::exchange(newest_, {});
  }
  found->second.used_at = ++uses_;
  return found->second.evaluation;
}

void EvaluationCache::Void() {
  newest_.version = 0;
  for (auto& [shape, kept] : kept_) kept.evaluation.version = 0;
}

void EvaluationCache::DropLeastUsedHalf() {
  std::vector<uint64_t> times;
  times.reserve(kept_.size());
  for (const auto& [shape, kept] : kept_) times.push_back(kept.used_at);
  const auto median = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, median);
  std::erase_if(kept_, [&](const auto& entry) { return entry.second.used_at < *median; });
}

}  // namespace berth::engine
