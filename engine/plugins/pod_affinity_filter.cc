#include "engine/plugins/neighbours.h"
#include "engine/plugins/node_filters.h"

namespace berth::engine {
namespace {

// For each topology key, the domains in which some pod was seen.
class Sightings {
 public:
  explicit Sightings(const NodeTable& nodes) : nodes_(nodes) {}

  void Add(const std::string& key, const std::string& node) {
    const std::optional<Slot> slot = nodes_.Find(node);
    const LabelColumn::Id domain = slot ? nodes_.labels()[key][*slot] : LabelColumn::kAbsent;
    if (domain != LabelColumn::kAbsent) domains[key].Set(domain);
  }

  std::map<std::string, Bitset> domains;

 private:
  const NodeTable& nodes_;
};

void KeepNear(const Store<Namespace>& namespaces, const NodeTable& nodes, const Pod& pod,
              Bitset& candidates, Explanation* why) {
  // As in Kubernetes, one and the same pod must satisfy all the terms.
  const auto satisfies = [&](const Pod& other) {
    return std::ranges::all_of(
        pod.affinity, [&](const AffinityTerm& term) { return Concerns(namespaces, term, other); });
  };
  Sightings seen(nodes);
  nodes.pods().ForEachMatching(pod.affinity[0].pods,
                               [&](const Pod& other, const std::string& node) {
                                 if (!satisfies(other)) return;
                                 for (const AffinityTerm& term : pod.affinity)
                                   seen.Add(term.topology_key, node);
                               });
  // The first of a set of pods that want each other has to start somewhere.
  const bool first = nodes.emptied() || (seen.domains.empty() && satisfies(pod));
  for (const AffinityTerm& term : pod.affinity) {
    const LabelColumn& column = nodes.labels()[term.topology_key];
    const Bitset& domains = seen.domains[term.topology_key];
    const auto near = [&](Slot slot) {
      return first ? column[slot] != LabelColumn::kAbsent : domains.Has(column[slot]);
    };
    KeepOrRefuse(candidates, why, near, [&] {
      return Refusal{"podaffinity", Refusal::Reason::kPodAffinity, term.topology_key};
    });
  }
}

void KeepApart(const Store<Namespace>& namespaces, const NodeTable& nodes, const Pod& pod,
               Bitset& candidates, Explanation* why) {
  Sightings seen(nodes);
  for (const AffinityTerm& term : pod.anti_affinity) {
    nodes.pods().ForEachMatching(term.pods, [&](const Pod& other, const std::string& node) {
      if (Concerns(namespaces, term, other)) seen.Add(term.topology_key, node);
    });
  }
  nodes.pods().ForEachAverseTo(pod.labels, [&](const Pod& other, const std::string& node) {
    for (const AffinityTerm& term : other.anti_affinity) {
      if (Concerns(namespaces, term, pod)) seen.Add(term.topology_key, node);
    }
  });
  for (const auto& entry : seen.domains) {
    const LabelColumn& column = nodes.labels()[entry.first];
    const auto apart = [&](Slot slot) { return !entry.second.Has(column[slot]); };
    KeepOrRefuse(candidates, why, apart, [&] {
      return Refusal{"podaffinity", Refusal::Reason::kPodAntiAffinity, entry.first, 0, 0, true};
    });
  }
}

class PodAffinityFilter : public Filter<Node> {
 public:
  explicit PodAffinityFilter(Stores& stores) : namespaces_(stores.Subscribe<Namespace>()) {}

  Reach reach() const override { return Reach::kWholeTable; }

  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override {
    if (!pod.affinity.empty()) KeepNear(namespaces_, nodes, pod, candidates, why);
    KeepApart(namespaces_, nodes, pod, candidates, why);
  }

 private:
  const Store<Namespace>& namespaces_;
};

}  // namespace

std::unique_ptr<Filter<Node>> MakePodAffinityFilter(Stores& stores) {
  return std::make_unique<PodAffinityFilter>(stores);
}

}  // namespace berth::engine
