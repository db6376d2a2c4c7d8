#include "hub/registry/cluster_facts.h"

namespace berth::hub {
namespace {

StringMap Sorted(const google::protobuf::Map<std::string, std::string>& values) {
  StringMap sorted;
  for (const auto& entry : values) sorted[entry.first] = entry.second;
  return sorted;
}

}  // namespace

Json FactsPatch(const Json& cluster, const v1::ClusterFacts& facts) {
  const Json& status = cluster["status"];
  Json patch;
  const auto replace = [&](const char* member, const StringMap& wanted) {
    if (status[member].Map() == wanted) return;
    for (const JsonMember& earlier : status[member].Members())
      patch.At(member).At(earlier.key) = Json();
    for (const auto& [key, value] : wanted) patch.At(member).At(key) = value;
  };
  replace("capacity", Sorted(facts.capacity()));
  replace("allocatable", Sorted(facts.allocatable()));
  replace("version", {{"kubernetes", facts.version()}});

  Json claims;
  for (const auto& [name, value] : Sorted(facts.claims()))
    claims.Push({{"name", name}, {"value", value}});
  if (status["clusterClaims"] != claims) patch.At("clusterClaims") = claims;
  return patch;
}

api::Condition ClaimsCondition(const v1::ClusterFacts& facts) {
  if (facts.claims_left_out() == 0) return {"ClusterClaimsSynced", true, "AllClaimsSynced", ""};
  return {"ClusterClaimsSynced", false, "ClaimsLeftOut",
          fmt::format("{} ClusterClaims are left out, being too many or too long",
                      facts.claims_left_out())};
}

}  // namespace berth::hub
