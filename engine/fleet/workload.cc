#include "engine/fleet/workload.h"

#include <algorithm>

#include "engine/batch/queue.h"

namespace berth::engine {

int64_t GangSpec::Size() const {
  int64_t size = 0;
  for (const PodSet& set : sets) size = SaturatingAdd(size, set.count);
  return size;
}

void GangSpec::CountStarted(const std::string& role, int64_t pods) {
  const auto roles_need = [this] {
    int64_t sum = 0;
    for (const auto& [name, least] : group.role_minima)
      sum = SaturatingAdd(sum, std::max<int64_t>(least, 0));
    return sum;
  };
  if (roles_need() > group.min_member) group.role_minima.clear();  // As a Quorum does.
  if (const auto least = group.role_minima.find(role); least != group.role_minima.end())
    least->second -= std::min(pods, least->second);
  group.min_member = std::max(group.min_member - pods, roles_need());
  group.admitted = true;
}

PodGroup GroupOfLoners(const std::string& ns, const std::string& name, const std::string& queue) {
  return {.ns = ns,
          .name = name,
          .annotations = {{kMultisliceAnnotation, "true"}},
          .queue = queue.empty() ? kDefaultQueue : queue};
}

int64_t Workload::Size() const {
  int64_t size = 0;
  for (const GangSpec& gang : gangs) size = SaturatingAdd(size, gang.Size());
  return size;
}

void Workload::SetAsideUndecidable() {
  const auto about_others = [this](const AffinityTerm& term) {
    return std::ranges::none_of(gangs, [&](const GangSpec& gang) {
      return std::ranges::any_of(
          gang.sets, [&](const PodSet& set) { return term.pods.Matches(set.pod.labels); });
    });
  };
  for (GangSpec& gang : gangs) {
    for (PodSet& set : gang.sets) {
      Pod& pod = set.pod;
      // Among the workload's own pods these rules still hold.
      if (!pod.affinity.empty() || !pod.anti_affinity.empty())
        undecided.insert("pod affinity to running pods");
      if (!pod.spread.empty()) undecided.insert("topology spread with running pods");
      std::erase_if(pod.affinity, about_others);
      if (!pod.volume_claims.empty()) undecided.insert("volumes");
      if (!pod.resource_claims.empty()) undecided.insert("resource claims");
      if (pod.gated) undecided.insert("scheduling gates");
      pod.volume_claims.clear();
      pod.ephemeral_claims.clear();
      pod.resource_claims.clear();
      pod.gated = false;
    }
  }
}

Workload Workload::Less(const std::vector<std::pair<Resources, int64_t>>& started) const {
  Workload rest = *this;
  for (auto [requests, pods] : started) {
    // Admission may have changed a pod's requests, so in the end any set will do.
    for (const bool exact : {true, false}) {
      for (GangSpec& gang : rest.gangs) {
        for (PodSet& set : gang.sets) {
          const int64_t taken = std::min(pods, set.count);
          if (taken == 0 || (exact && set.pod.shape.requests != requests)) continue;
          set.count -= taken;
          pods -= taken;
          gang.CountStarted(set.pod.role, taken);
        }
      }
    }
  }
  std::erase_if(rest.gangs, [](const GangSpec& gang) { return gang.Size() == 0; });
  return rest;
}

}  // namespace berth::engine
