#include "engine/batch/nearness.h"

#include "engine/plugins/lambda_plugins.h"
#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

// Far above any weight of the profile's own scorers.
constexpr int64_t kWeight = 1'000'000'000;
constexpr size_t kMostKept = 128;

// The line is laid out again and again, on nodes of which few have changed.
struct Nearness {
  void CatchUp(const NodeTable& real, const NodeTable& emptied, const Resources& requests) {
    Bitset changed = real.ChangedSince(std::exchange(real_version, real.version()));
    changed |= emptied.ChangedSince(std::exchange(emptied_version, emptied.version()));
    shares.resize(emptied.SlotLimit());
    changed.ForEach([&](Slot slot) { shares[slot] = 0; });
    for (const auto& request : requests) {
      const NodeTable::Column& now = real.column(request.first);
      const NodeTable::Column& left = emptied.column(request.first);
      changed.ForEach([&](Slot slot) {
        // As if the pods that are there now used what the line has not taken, as far as that goes.
        const int64_t in_use = now.allocatable[slot] - now.free[slot];
        shares[slot] += std::clamp(
            static_cast<double>(left.free[slot] - in_use) / static_cast<double>(request.second), 0.,
            1.);
      });
    }
  }

  uint64_t real_version = 0;
  uint64_t emptied_version = 0;
  std::vector<double> shares;  // By slot: the sum over the requests of the share that is there.
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakeNearnessScorer(const NodeTable& real) {
  return ScorerOf([&real](const NodeTable& emptied, const Pod& pod, const Bitset& candidates,
                          std::span<int64_t> scores) {
    auto& kept = emptied.Memo<std::map<Resources, Nearness>>(&real);
    if (kept.size() == kMostKept && !kept.contains(pod.shape.requests)) kept.clear();
    Nearness& nearness = kept[pod.shape.requests];
    nearness.CatchUp(real, emptied, pod.shape.requests);
    candidates.ForEach([&](Slot slot) {
      scores[slot] += kWeight * static_cast<int64_t>(kNodeScoreRange * nearness.shares[slot]);
    });
  });
}

}  // namespace berth::engine
