#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

// Kubernetes' bounds: less is not worth a detour, and more for each container earns no more.
constexpr double kLeastBytes = 23 << 20;
constexpr double kMostBytesEach = 1000 << 20;

class ImageScorer : public Scorer<Node> {
 public:
  explicit ImageScorer(int64_t weight) : weight_(weight) {}

  Reach reach() const override { return Reach::kWholeTable; }

  bool Applies(const NodeTable& nodes, const Pod& pod) const override {
    return std::ranges::any_of(pod.images,
                               [&](size_t image) { return nodes.NodesWithImage(image) > 0; });
  }

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    std::vector<double> bytes(nodes.SlotLimit());
    for (const size_t image : pod.images) {
      // An image that few nodes have counts for little, or all its pods would crowd onto those.
      const double reach = static_cast<double>(nodes.NodesWithImage(image)) /
                           static_cast<double>(nodes.live().Count());
      candidates.ForEach([&](Slot slot) {
        const auto& held = nodes[slot].images;
        const auto found = std::ranges::lower_bound(held, std::pair(image, int64_t{0}));
        if (found != held.end() && found->first == image)
          bytes[slot] += reach * static_cast<double>(found->second);
      });
    }
    const double range = kMostBytesEach * static_cast<double>(pod.images.size()) - kLeastBytes;
    candidates.ForEach([&](Slot slot) {
      const double share = std::clamp((bytes[slot] - kLeastBytes) / range, 0., 1.);
      scores[slot] += weight_ * static_cast<int64_t>(kNodeScoreRange * share);
    });
  }

 private:
  int64_t weight_;
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakeImageScorer(int64_t weight) {
  return std::make_unique<ImageScorer>(weight);
}

}  // namespace berth::engine
