#include <limits>

#include "engine/plugins/neighbours.h"
#include "engine/plugins/node_filters.h"

namespace berth::engine {
namespace {

class SpreadFilter : public Filter<Node> {
 public:
  Reach reach() const override { return Reach::kWholeTable; }

  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override {
    for (const SpreadConstraint& constraint : pod.spread) {
      const LabelColumn& column = nodes.labels()[constraint.topology_key];
      const Bitset counted = CountedNodes(nodes, pod, constraint, pod.spread);
      const std::vector<int64_t> pods = PodsByDomain(nodes, pod, constraint, counted);

      std::vector<char> exists(column.IdLimit());
      int64_t fewest = std::numeric_limits<int64_t>::max();
      counted.ForEach([&](Slot slot) {
        exists[column[slot]] = 1;
        fewest = std::min(fewest, pods[column[slot]]);
      });
      if (std::ranges::count(exists, 1) < std::max<int64_t>(constraint.min_domains, 1)) fewest = 0;

      const int64_t most = fewest + constraint.max_skew - constraint.pods.Matches(pod.labels);
      const auto within_skew = [&](Slot slot) {
        return column[slot] != LabelColumn::kAbsent && pods[column[slot]] <= most;
      };
      KeepOrRefuse(candidates, why, within_skew, [&] {
        return Refusal{"spread", Refusal::Reason::kSpread, constraint.topology_key, 0, 0, true};
      });
    }
  }
};

}  // namespace

std::unique_ptr<Filter<Node>> MakeSpreadFilter() { return std::make_unique<SpreadFilter>(); }

}  // namespace berth::engine
