#include "engine/plugins/neighbours.h"

#include "engine/plugins/selection.h"

namespace berth::engine {

bool Concerns(const Store<Namespace>& namespaces, const AffinityTerm& term, const Pod& pod) {
  if (!term.pods.Matches(pod.labels)) return false;
  if (std::ranges::find(term.namespaces, pod.ns) != term.namespaces.end()) return true;
  if (!term.namespace_selector) return false;
  const Namespace* known = namespaces.Find(pod.ns);
  return known ? term.namespace_selector->Matches(known->labels)
               : term.namespace_selector->Matches({{"kubernetes.io/metadata.name", pod.ns}});
}

Bitset CountedNodes(const NodeTable& nodes, const Pod& pod, const SpreadConstraint& constraint,
                    std::span<const SpreadConstraint> required) {
  Bitset counted = nodes.live();
  for (const SpreadConstraint& any : required) {
    const LabelColumn& column = nodes.labels()[any.topology_key];
    counted.KeepIf([&](Slot slot) { return column[slot] != LabelColumn::kAbsent; });
  }
  if (constraint.honours_affinity) SelectionFilter<Node>().Narrow(nodes, pod, counted, nullptr);
  if (constraint.honours_taints) {
    counted.KeepIf([&](Slot slot) {
      return std::ranges::none_of(nodes[slot].taints, [&](const Taint& taint) {
        return !taint.implied && pod.IsBarredBy(taint, nodes[slot]);
      });
    });
  }
  return counted;
}

}  // namespace berth::engine
