#include "api/pod_rules.h"

#include <algorithm>

#include "api/common_fields.h"

namespace berth::api {
namespace {

using engine::Selector;

constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

Result<Selector> DecodeNodeTerm(const Json& term) {
  Selector selector;
  BERTH_ASSIGN(selector.labels, DecodeRequirements(term["matchExpressions"], true));
  BERTH_ASSIGN(selector.attributes, DecodeRequirements(term["matchFields"]));
  return selector == Selector() ? Selector::Nothing() : selector;
}

Status DecodeNodeAffinity(const Json& spec, engine::PodShape& shape) {
  const Json& affinity = spec["affinity"]["nodeAffinity"];
  for (const Json& term : affinity[kRequired]["nodeSelectorTerms"].Items()) {
    BERTH_ASSIGN(Selector selector, DecodeNodeTerm(term));
    shape.selectors.push_back(std::move(selector));
  }
  if (!spec["nodeSelector"].Empty()) {
    if (shape.selectors.empty()) shape.selectors.emplace_back();
    const Selector always = Selector::Equal(spec["nodeSelector"].Map());
    for (Selector& selector : shape.selectors) selector.Require(always);
  }
  for (const Json& item : affinity[kPreferred].Items()) {
    BERTH_ASSIGN(Selector selector, DecodeNodeTerm(item["preference"]));
    const int64_t weight = std::clamp<int64_t>(item["weight"].Integer().value_or(1), 1, 100);
    shape.preferences.push_back({weight, std::move(selector)});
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

Result<std::vector<engine::AffinityTerm>> DecodeTerms(const Json& terms, const engine::Pod& pod) {
  std::vector<engine::AffinityTerm> decoded;
  for (const Json& item : terms.Items()) {
    engine::AffinityTerm term{.topology_key = item["topologyKey"].Text(),
                              .namespaces = item["namespaces"].Strings()};
    BERTH_ASSIGN(term.pods, DecodePodSelector(item, pod));
    if (!item["namespaceSelector"].IsNull()) {
      BERTH_ASSIGN(term.namespace_selector, DecodeLabelSelector(item["namespaceSelector"]));
    } else if (term.namespaces.empty()) {
      term.namespaces = {pod.ns};
    }
    decoded.push_back(std::move(term));
  }
  return decoded;
}

Status DecodeSpread(const Json& constraints, engine::Pod& pod) {
  for (const Json& item : constraints.Items()) {
    if (item["whenUnsatisfiable"].Text() == "ScheduleAnyway") continue;
    BERTH_ASSIGN(Selector pods, DecodePodSelector(item, pod));
    pod.spread.push_back(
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
  BERTH_ASSIGN(pod.anti_affinity,
               Within("spec.affinity.podAntiAffinity",
                      DecodeTerms(spec["affinity"]["podAntiAffinity"][kRequired], pod)));
  BERTH_ASSIGN(pod.affinity, Within("spec.affinity.podAffinity",
                                    DecodeTerms(spec["affinity"]["podAffinity"][kRequired], pod)));
  BERTH_TRY(Within("spec.affinity.nodeAffinity", DecodeNodeAffinity(spec, pod.shape)));
  BERTH_ASSIGN(pod.shape.tolerations,
               Within("spec.tolerations", DecodeTolerations(spec["tolerations"])));
  return Within("spec.topologySpreadConstraints",
                DecodeSpread(spec["topologySpreadConstraints"], pod));
}

}  // namespace berth::api
