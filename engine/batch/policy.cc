#include "engine/batch/policy.h"

#include "engine/plugins/lambda_plugins.h"

namespace berth::engine {

void JobRules::Confine(const std::vector<Confinement>& alternatives) {
  assert(!alternatives.empty());
  std::vector<std::vector<Confinement>> combined;
  for (const std::vector<Confinement>& domain : domains) {
    for (const Confinement& alternative : alternatives) {
      const auto overlaps = [&](const Confinement& other) {
        return !(other.nodes & alternative.nodes).Empty();
      };
      if (combined.empty() || std::ranges::all_of(domain, overlaps))
        combined.emplace_back(domain).push_back(alternative);
    }
  }
  domains = std::move(combined);
}

Pipeline<Node> JobRules::PluginsFor(size_t domain) const {
  Pipeline<Node> all = plugins;
  for (const Confinement& confinement : domains[domain]) {
    all.Add(FilterOf(
        [&confinement](const NodeTable&, const Pod& pod, Bitset& candidates, Explanation* why) {
          if (!confinement.resource.empty() && !pod.shape.requests.contains(confinement.resource))
            return;
          KeepOnly(confinement.nodes, "topology", "outside " + confinement.name, candidates, why);
        }));
  }
  return all;
}

}  // namespace berth::engine
