#include "engine/plugins/domain_tally.h"
#include "engine/plugins/node_filters.h"

namespace berth::engine {
namespace {

class SpreadFilter : public Filter<Node> {
 public:
  Reach reach() const override { return Reach::kWholeTable; }

  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override {
    for (const SpreadConstraint& constraint : pod.spread) {
      const DomainTally& tally = DomainTally::Of(nodes, pod, constraint, pod.spread);
      const int64_t fewest =
          tally.DomainCount() < std::max<int64_t>(constraint.min_domains, 1) ? 0 : tally.Fewest();
      const Bitset offered = why ? candidates : Bitset();
      tally.KeepUpTo(fewest + constraint.max_skew - constraint.pods.Matches(pod.labels),
                     candidates);
      if (why) {
        why->Add({"spread", Refusal::Reason::kSpread, constraint.topology_key, 0, 0, true,
                  offered - candidates});
      }
    }
  }
};

}  // namespace

std::unique_ptr<Filter<Node>> MakeSpreadFilter() { return std::make_unique<SpreadFilter>(); }

}  // namespace berth::engine
