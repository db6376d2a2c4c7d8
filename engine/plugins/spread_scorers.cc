#include <cmath>

#include "engine/plugins/domain_tally.h"
#include "engine/plugins/neighbours.h"
#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

constexpr const char* kZone = "topology.kubernetes.io/zone";

// Finds the pods that belong with a pod: by its Services, and by its controller.
class Siblings {
 public:
  explicit Siblings(Stores& stores)
      : services_(stores.Subscribe<Service>()),
        controllers_(stores.Subscribe<ReplicationController>()),
        replica_sets_(stores.Subscribe<ReplicaSet>()),
        stateful_sets_(stores.Subscribe<StatefulSet>()) {}

  // Without requirements if the pod has none, or says itself how it is to be spread.
  Selector Of(const Pod& pod) const {
    Selector siblings;
    if (!pod.spread.empty() || !pod.preferred_spread.empty()) return siblings;
    services_.ForEachIn(pod.ns, [&](const Service& service) {
      if (service.pods.Matches(pod.labels)) siblings.Require(service.pods);
    });
    const auto follow = [&](const char* kind, const auto& store) {
      if (pod.controller.kind != kind) return;
      if (const PodOwner* owner = store.Find(pod.ns + "/" + pod.controller.name))
        siblings.Require(owner->pods);
    };
    follow("ReplicationController", controllers_);
    follow("ReplicaSet", replica_sets_);
    follow("StatefulSet", stateful_sets_);
    return siblings;
  }

 private:
  const Store<Service>& services_;
  const Store<ReplicationController>& controllers_;
  const Store<ReplicaSet>& replica_sets_;
  const Store<StatefulSet>& stateful_sets_;
};

class SpreadScorer : public Scorer<Node> {
 public:
  SpreadScorer(Stores& stores, bool defaults, int64_t weight) : weight_(weight) {
    if (defaults) siblings_.emplace(stores);
  }

  Reach reach() const override { return Reach::kWholeTable; }

  bool Applies(const NodeTable& /*nodes*/, const Pod& pod) const override {
    return !ConstraintsOf(pod).empty();
  }

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    Bitset scored =
        candidates & CountedNodes(nodes, pod, {.honours_affinity = false}, pod.preferred_spread);
    std::vector<double> crowding(nodes.SlotLimit());
    for (const SpreadConstraint& constraint : ConstraintsOf(pod)) {
      const LabelColumn& column = nodes.labels()[constraint.topology_key];
      const DomainTally& tally = DomainTally::Of(nodes, pod, constraint, pod.preferred_spread);
      // A pod more in one domain matters the more, the more domains there are to choose from.
      Bitset domains;
      scored.ForEach([&](Slot slot) { domains.Set(column[slot]); });
      const double each = std::log(static_cast<double>(domains.Count()) + 2);
      scored.ForEach([&](Slot slot) {
        if (column[slot] == LabelColumn::kAbsent) return;
        crowding[slot] += static_cast<double>(tally.PodsIn(column[slot])) * each +
                          static_cast<double>(constraint.max_skew - 1);
      });
    }
    double least = HUGE_VAL;
    double most = 0;
    scored.ForEach([&](Slot slot) {
      least = std::min(least, crowding[slot]);
      most = std::max(most, crowding[slot]);
    });
    scored.ForEach([&](Slot slot) {
      const double share = most == 0 ? 1 : (most + least - crowding[slot]) / most;
      scores[slot] += weight_ * std::llround(kNodeScoreRange * share);
    });
  }

 private:
  std::vector<SpreadConstraint> ConstraintsOf(const Pod& pod) const {
    const Selector siblings = siblings_ ? siblings_->Of(pod) : Selector();
    if (siblings.labels.empty()) return pod.preferred_spread;
    return {{"kubernetes.io/hostname", siblings, 3}, {kZone, siblings, 5}};
  }

  std::optional<Siblings> siblings_;
  int64_t weight_;
};

class SelectorSpreadScorer : public Scorer<Node> {
 public:
  SelectorSpreadScorer(Stores& stores, int64_t weight) : siblings_(stores), weight_(weight) {}

  Reach reach() const override { return Reach::kWholeTable; }

  bool Applies(const NodeTable& /*nodes*/, const Pod& pod) const override {
    return !siblings_.Of(pod).labels.empty();
  }

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    const Zones zones(nodes);
    std::vector<int64_t> on_node(nodes.SlotLimit());
    std::map<Zone, int64_t> in_zone;
    int64_t node_most = 0;
    int64_t zone_most = 0;
    nodes.pods().ForEachMatching(siblings_.Of(pod), [&](const Pod& other, const std::string& node) {
      const std::optional<Slot> slot = nodes.Find(node);
      if (other.ns != pod.ns || other.terminating || !slot || !candidates.Has(*slot)) return;
      node_most = std::max(node_most, ++on_node[*slot]);
      if (const Zone zone = zones.Of(*slot); zone != Zone())
        zone_most = std::max(zone_most, ++in_zone[zone]);
    });
    const auto points = [](int64_t count, int64_t most) {
      return most == 0 ? kNodeScoreRange : kNodeScoreRange * (most - count) / most;
    };
    candidates.ForEach([&](Slot slot) {
      const int64_t by_node = points(on_node[slot], node_most);
      const Zone zone = zones.Of(slot);
      scores[slot] +=
          weight_ *
          (zone == Zone() ? by_node : (by_node + 2 * points(in_zone[zone], zone_most)) / 3);
    });
  }

 private:
  using Zone = std::pair<std::string_view, std::string_view>;  // With its region.

  class Zones {
   public:
    explicit Zones(const NodeTable& nodes)
        : old_region_(nodes.labels()["failure-domain.beta.kubernetes.io/region"]),
          old_zone_(nodes.labels()["failure-domain.beta.kubernetes.io/zone"]),
          region_(nodes.labels()["topology.kubernetes.io/region"]),
          zone_(nodes.labels()[kZone]) {}

    Zone Of(Slot slot) const {
      return {First(old_region_, region_, slot), First(old_zone_, zone_, slot)};
    }

   private:
    static std::string_view First(const LabelColumn& a, const LabelColumn& b, Slot slot) {
      const std::string* value =
          a[slot] == LabelColumn::kAbsent ? b.Value(b[slot]) : a.Value(a[slot]);
      return value ? *value : std::string_view();
    }

    const LabelColumn& old_region_;
    const LabelColumn& old_zone_;
    const LabelColumn& region_;
    const LabelColumn& zone_;
  };

  Siblings siblings_;
  int64_t weight_;
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakeSpreadScorer(Stores& stores, bool defaults, int64_t weight) {
  return std::make_unique<SpreadScorer>(stores, defaults, weight);
}

std::unique_ptr<Scorer<Node>> MakeSelectorSpreadScorer(Stores& stores, int64_t weight) {
  return std::make_unique<SelectorSpreadScorer>(stores, weight);
}

}  // namespace berth::engine
