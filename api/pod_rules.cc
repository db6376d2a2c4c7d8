#include "api/pod_rules.h"

#include <algorithm>

#include "api/common_fields.h"

namespace berth::api {
namespace {

using engine::Selector;

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

int64_t WeightOf(const Json& preference) {
  return std::clamp<int64_t>(preference["weight"].Integer().value_or(1), 1, 100);
}

Status DecodeNodeAffinity(const Json& spec, engine::PodShape& shape) {
  const Json& affinity = spec["affinity"]["nodeAffinity"];
  BERTH_ASSIGN(shape.selectors, DecodeNodeSelector(affinity[kRequired]));
  if (!spec["nodeSelector"].Empty()) {
    if (shape.selectors.empty()) shape.selectors.emplace_back();
    const Selector always = Selector::Equal(spec["nodeSelector"].Map());
    for (Selector& selector : shape.selectors) selector.Require(always);
  }
  for (const Json& item : affinity[kPreferred].Items()) {
    BERTH_ASSIGN(Selector selector, DecodeNodeTerm(item["preference"]));
    shape.preferences.push_back({WeightOf(item), std::move(selector)});
  }
  return {};
}

// The pods that a term or a spread constraint is about.
Result<Selector> DecodePodSelector(const Json& rule, const engine::Pod& pod) {
  if (rule["labelSelector"].IsNull()) return Selector::Nothing();
  BERTH_ASSIGN(Selector selector, DecodeLabelSelector(rule["labelSelector"]));
  const auto follow = [&](const Json& keys, engine::Requirement::Operator op) {
    for (const Json& key : keys.Items()) {
      const auto own = pod.labels.find(key.Text());
      if (own != pod.labels.end()) selector.labels.push_back({own->first, op, {own->second}});
    }
  };
  follow(rule["mismatchLabelKeys"], engine::Requirement::Operator::kNotIn);
  follow(rule["matchLabelKeys"], engine::Requirement::Operator::kIn);
  return selector;
}

Result<engine::AffinityTerm> DecodeTerm(const Json& item, const engine::Pod& pod) {
  engine::AffinityTerm term{.topology_key = item["topologyKey"].Text(),
                            .namespaces = item["namespaces"].Strings()};
  BERTH_ASSIGN(term.pods, DecodePodSelector(item, pod));
  if (!item["namespaceSelector"].IsNull()) {
    BERTH_ASSIGN(term.namespace_selector, DecodeLabelSelector(item["namespaceSelector"]));
  } else if (term.namespaces.empty()) {
    term.namespaces = {pod.ns};
  }
  return term;
}

// `sign` is 1 for affinity and -1 for anti-affinity.
Status DecodePodAffinity(const Json& affinity, int sign, engine::Pod& pod) {
  for (const Json& item : affinity[kRequired].Items()) {
    BERTH_ASSIGN(engine::AffinityTerm term, DecodeTerm(item, pod));
    (sign > 0 ? pod.affinity : pod.anti_affinity).push_back(std::move(term));
  }
  for (const Json& item : affinity[kPreferred].Items()) {
    BERTH_ASSIGN(engine::AffinityTerm term, DecodeTerm(item["podAffinityTerm"], pod));
    term.weight = sign * WeightOf(item);
    pod.preferred_neighbours.push_back(std::move(term));
  }
  return {};
}

Status DecodeSpread(const Json& constraints, engine::Pod& pod) {
  for (const Json& item : constraints.Items()) {
    auto& kind =
        item["whenUnsatisfiable"].Text() == "ScheduleAnyway" ? pod.preferred_spread : pod.spread;
    BERTH_ASSIGN(Selector pods, DecodePodSelector(item, pod));
    kind.push_back(
        {.topology_key = item["topologyKey"].Text(),
         .pods = std::move(pods),
         .max_skew = std::clamp<int64_t>(item["maxSkew"].Integer().value_or(1), 1, INT32_MAX),
         .min_domains = item["minDomains"].Integer().value_or(1),
         .honours_affinity = item["nodeAffinityPolicy"].Text() != "Ignore",
         .honours_taints = item["nodeTaintsPolicy"].Text() == "Honor"});
  }
  return {};
}

}  // namespace

Status DecodePodRules(const Json& spec, engine::Pod& pod) {
  // First, because it is the one rule that still matters once the pod is bound.
  BERTH_TRY(Within("spec.affinity.podAntiAffinity",
                   DecodePodAffinity(spec["affinity"]["podAntiAffinity"], -1, pod)));
  BERTH_TRY(Within("spec.affinity.podAffinity",
                   DecodePodAffinity(spec["affinity"]["podAffinity"], 1, pod)));
  BERTH_TRY(Within("spec.affinity.nodeAffinity", DecodeNodeAffinity(spec, pod.shape)));
  BERTH_ASSIGN(pod.shape.tolerations,
               Within("spec.tolerations", DecodeTolerations(spec["tolerations"])));
  return Within("spec.topologySpreadConstraints",
                DecodeSpread(spec["topologySpreadConstraints"], pod));
}

}  // namespace berth::api
