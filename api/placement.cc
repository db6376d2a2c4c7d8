#include "api/placement.h"

#include <algorithm>

#include "api/common_fields.h"
#include "api/object.h"
#include "api/ocm_names.h"

namespace berth::api {
namespace {

using engine::Prioritizer;

Result<engine::Selector> DecodeClusterSelector(const Json& selector) {
  if (!selector["celSelector"]["celExpressions"].Empty()) {
    return Invalid("celSelector is not supported");
  }
  BERTH_ASSIGN(engine::Selector decoded,
               Within("labelSelector", DecodeLabelSelector(selector["labelSelector"])));
  BERTH_ASSIGN(
      decoded.attributes,
      Within("claimSelector", DecodeRequirements(selector["claimSelector"]["matchExpressions"])));
  return decoded;
}

Result<Prioritizer> DecodePrioritizer(const Json& configuration) {
  constexpr const auto& kBuiltIns = Prioritizer::kBuiltIns;
  const Json& coordinate = configuration["scoreCoordinate"];
  if (coordinate.IsNull()) return Invalid("scoreCoordinate is missing");
  const int64_t weight = configuration["weight"].Integer().value_or(1);
  if (coordinate["type"].Text() == "AddOn") {
    const Json& addon = coordinate["addOn"];
    if (addon["resourceName"].Empty() || addon["scoreName"].Empty()) {
      return Invalid("type AddOn needs addOn.resourceName and addOn.scoreName");
    }
    return Prioritizer{Prioritizer::Kind::kAddOn, weight, addon["resourceName"].Text(),
                       addon["scoreName"].Text()};
  }
  const std::string& name = coordinate["builtIn"].Text();
  const auto* const known = std::ranges::find(kBuiltIns, name);
  if (known == kBuiltIns.end()) {
    return Invalid("builtIn \"{}\" is not {}, {}, {} or {}", name, kBuiltIns[0], kBuiltIns[1],
                   kBuiltIns[2], kBuiltIns[3]);
  }
  return Prioritizer{static_cast<Prioritizer::Kind>(known - kBuiltIns.begin()), weight};
}

Result<std::vector<Prioritizer>> DecodePolicy(const Json& policy) {
  std::vector<Prioritizer> all;
  if (const std::string mode = policy["mode"].TextOr("Additive"); mode == "Additive") {
    all = {{Prioritizer::Kind::kSteady}, {Prioritizer::Kind::kBalance}};
  } else if (mode != "Exact") {
    return Invalid("mode \"{}\" is neither Additive nor Exact", mode);
  }
  for (const Json& configuration : policy["configurations"].Items()) {
    BERTH_ASSIGN(Prioritizer next, DecodePrioritizer(configuration));
    if (next.kind != Prioritizer::Kind::kAddOn) {
      std::erase_if(all, [&](const Prioritizer& earlier) { return earlier.kind == next.kind; });
    }
    if (next.weight != 0) all.push_back(std::move(next));
  }
  return all;
}

Status DecodeGroups(const Json& strategy, engine::Placement& placement) {
  for (const Json& group : strategy["decisionGroups"].Items()) {
    BERTH_ASSIGN(engine::Selector selector, DecodeClusterSelector(group["groupClusterSelector"]));
    const std::string& name = group["groupName"].Text();
    if (!IsLabelValue(name)) return Invalid("groupName \"{}\" is not a valid label value", name);
    placement.groups.push_back({name, std::move(selector)});
  }
  std::string size = strategy["clustersPerDecisionGroup"].TextOr("100%");
  const bool percent = size.ends_with('%');
  if (percent) size.pop_back();
  // Anything out of range means one group for all.
  if (const int64_t number = Json(size).Integer().value_or(0);
      number > 0 && (!percent || number <= 100)) {
    placement.group_size = number;
    placement.group_size_is_percent = percent;
  }
  return {};
}

Result<engine::SpreadRule> DecodeSpreadRule(const Json& constraint) {
  const std::string& type = constraint["topologyKeyType"].Text();
  const std::string otherwise = constraint["whenUnsatisfiable"].TextOr("ScheduleAnyway");
  const engine::SpreadRule rule{constraint["topologyKey"].Text(), type == "Claim",
                                constraint["maxSkew"].Integer().value_or(1),
                                otherwise == "DoNotSchedule"};
  if (rule.key.empty()) return Invalid("topologyKey is missing");
  if (!rule.by_claim && type != "Label")
    return Invalid("topologyKeyType \"{}\" is neither Label nor Claim", type);
  if (rule.max_skew < 1) return Invalid("maxSkew must be at least 1");
  if (!rule.required && otherwise != "ScheduleAnyway")
    return Invalid("whenUnsatisfiable \"{}\" is neither DoNotSchedule nor ScheduleAnyway",
                   otherwise);
  return rule;
}

Status DecodeOrder(const Json& spec, engine::Placement& placement) {
  constexpr size_t kMostSpreadRules = 8;
  for (const Json& constraint : spec["spreadPolicy"]["spreadConstraints"].Items()) {
    const std::string place =
        fmt::format("spec.spreadPolicy.spreadConstraints[{}]", placement.spread.size());
    if (placement.spread.size() == kMostSpreadRules)
      return Invalid("{}: there can be only {}", place, kMostSpreadRules);
    BERTH_ASSIGN(placement.spread.emplace_back(), Within(place, DecodeSpreadRule(constraint)));
  }
  const std::string order = spec["sortBy"].TextOr("ClusterName");
  placement.sorted_by_score = order == "Score";
  if (!placement.sorted_by_score && order != "ClusterName")
    return Invalid("spec.sortBy \"{}\" is neither ClusterName nor Score", order);
  const std::optional<Duration> period = ParseDuration(spec["scoreRateLimit"].TextOr("1m"));
  if (!period) return Invalid("spec.scoreRateLimit is not a duration such as 30s");
  placement.score_period = *period;
  return {};
}

}  // namespace

Result<engine::Placement> DecodePlacement(const Json& object) {
  if (Name(object).size() > 63) return Invalid("the name must fit a label: at most 63 characters");
  const Json& spec = object["spec"];
  engine::Placement placement{.cluster_sets = spec["clusterSets"].Strings()};
  if (const auto count = spec["numberOfClusters"].Integer()) {
    if (*count < 0) return Invalid("spec.numberOfClusters is negative");
    placement.count = *count;
  }
  for (const Json& predicate : spec["predicates"].Items()) {
    BERTH_ASSIGN(engine::Selector selector,
                 Within(fmt::format("spec.predicates[{}]", placement.predicates.size()),
                        DecodeClusterSelector(predicate["requiredClusterSelector"])));
    placement.predicates.push_back(std::move(selector));
  }
  BERTH_ASSIGN(placement.tolerations,
               Within("spec.tolerations", DecodeTolerations(spec["tolerations"])));
  BERTH_ASSIGN(placement.prioritizers,
               Within("spec.prioritizerPolicy", DecodePolicy(spec["prioritizerPolicy"])));
  BERTH_TRY(Within("spec.decisionStrategy",
                   DecodeGroups(spec["decisionStrategy"]["groupStrategy"], placement)));
  BERTH_TRY(DecodeOrder(spec, placement));
  return placement;
}

engine::Cluster DecodeCluster(const Json& object) {
  const Json& status = object["status"];
  engine::Cluster cluster{.name = Name(object),
                          .labels = object["metadata"]["labels"].Map(),
                          .taints = DecodeTaints(object["spec"]["taints"])};
  for (const Json& claim : status["clusterClaims"].Items()) {
    cluster.attributes[claim["name"].Text()] = claim["value"].Text();
  }
  Status ignored;  // A cluster that reports nonsense has reported nothing.
  const engine::Quantities allocatable = DecodeQuantities(status["allocatable"], ignored);
  const engine::Resources counted = engine::Count(allocatable);
  for (const char* resource : {engine::kCpu, engine::kMemory}) {
    if (allocatable.contains(resource) && !status["capacity"][resource].IsNull()) {
      cluster.allocatable[resource] = engine::AmountOf(counted, resource);
    }
  }
  return cluster;
}

Result<engine::Selector> DecodeClusterSet(const Json& object) {
  const Json& selector = object["spec"]["clusterSelector"];
  if (selector["selectorType"].Text() != "LabelSelector") {
    return engine::Selector::Equal({{kClusterSetLabel, Name(object)}});
  }
  if (selector["labelSelector"].IsNull()) return engine::Selector::Nothing();
  return Within("spec.clusterSelector.labelSelector",
                DecodeLabelSelector(selector["labelSelector"]));
}

}  // namespace berth::api
