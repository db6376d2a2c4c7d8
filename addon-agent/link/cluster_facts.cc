#include "addon-agent/link/cluster_facts.h"

#include <algorithm>

namespace berth::addon_agent {
namespace {

// Every Placement reads the ManagedCluster, so it must stay small.
constexpr int kMostClaims = 100;
constexpr size_t kLongestClaim = 1024;

std::string Format(const std::string& resource, const engine::Quantity& amount) {
  const int64_t units = amount.Units();
  if (resource == "cpu" && amount.Thousandths() % 1000 != 0)
    return fmt::format("{}m", amount.Thousandths());
  const bool bytes = resource == "memory" || resource == "ephemeral-storage";
  return bytes && units > 0 && units % 1024 == 0 ? fmt::format("{}Ki", units / 1024)
                                                 : std::to_string(units);
}

// Those that OCM itself defines are the last to be left out.
bool IsWellKnown(const std::string& claim) {
  return claim == "id.k8s.io" || claim.ends_with(".open-cluster-management.io");
}

}  // namespace

ClusterFacts::NodeSize ClusterFacts::NodeSize::Of(const Json& node) {
  const auto read = [](const Json& list) {
    Amounts amounts;
    for (const auto& [resource, amount] : list.Members()) {
      amounts[resource] = engine::Quantity::Parse(amount.Text()).value_or(engine::Quantity());
    }
    return amounts;
  };
  return {read(node["status"]["capacity"]),
          node["spec"]["unschedulable"].IsTrue() ? Amounts() : read(node["status"]["allocatable"])};
}

ClusterFacts::ClusterFacts(kube::Client& client, const std::function<void()>& changed)
    : client_(client),
      nodes_(client, {api::kNode}, NodeSize::Of),
      claims_(client, {.kind = api::kClusterClaim,
                       .label_selector = "!open-cluster-management.io/spoke-only",
                       .optional = true}) {
  nodes_.OnChange([changed](const auto& before, const auto& after) {
    if (!before || !after || *before != *after) changed();
  });
  claims_.OnTouch([changed](const Json& /*claim*/) { changed(); });
  running_.emplace(std::vector<kube::InformerBase*>{&nodes_, &claims_});
}

std::optional<v1::ClusterFacts> ClusterFacts::Read() const {
  // With a stop already requested, this asks without waiting.
  std::stop_source impatient;
  impatient.request_stop();
  if (!running_ || !running_->AwaitSync(impatient.get_token())) return {};
  const Result<Json> version = client_.Call({.path = "/version", .timeout = 5s});
  if (!version.ok()) return {};

  v1::ClusterFacts facts;
  facts.set_version((*version)["gitVersion"].Text());
  NodeSize total;
  for (const auto& node : nodes_.List()) {
    for (const auto& [resource, amount] : node->capacity) total.capacity[resource] += amount;
    for (const auto& [resource, amount] : node->allocatable) total.allocatable[resource] += amount;
  }
  for (const auto& [resource, amount] : total.capacity) {
    (*facts.mutable_capacity())[resource] = Format(resource, amount);
    (*facts.mutable_allocatable())[resource] = Format(resource, total.allocatable[resource]);
  }
  auto claims = claims_.List();
  std::stable_partition(claims.begin(), claims.end(),
                        [](const auto& claim) { return IsWellKnown(api::Name(*claim)); });
  for (const auto& claim : claims) {
    const std::string& value = (*claim)["spec"]["value"].Text();
    if (facts.claims_size() < kMostClaims && value.size() <= kLongestClaim) {
      (*facts.mutable_claims())[api::Name(*claim)] = value;
    } else {
      facts.set_claims_left_out(facts.claims_left_out() + 1);
    }
  }
  return facts;
}

}  // namespace berth::addon_agent
