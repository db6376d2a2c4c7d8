#include <absl/strings/ascii.h>

#include "engine/devices/annotation.h"
#include "engine/plugins/lambda_plugins.h"
#include "engine/plugins/node_scorers.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

using RolePairs = std::set<std::pair<std::string, std::string>>;

// "ps,worker;chief" relates ps to worker, and chief to itself.
RolePairs PairsIn(const StringMap& annotations, const char* key) {
  RolePairs pairs;
  for (const std::string& group : ListIn(annotations, key, ';')) {
    std::vector<std::string> roles = absl::StrSplit(group, ',', absl::SkipWhitespace());
    for (std::string& role : roles) absl::StripAsciiWhitespace(&role);
    for (const std::string& a : roles) {
      for (const std::string& b : roles) {
        if (a != b || roles.size() == 1) pairs.emplace(a, b);
      }
    }
  }
  return pairs;
}

// How many of `pods` would fit on the node beside `first`, by resources alone.
int64_t CountFitting(const NodeTable& nodes, Slot slot, const Pod& first,
                     const std::vector<const Pod*>& pods) {
  Totals used(first.shape.requests);
  int64_t fitting = 0;
  for (const Pod* pod : pods) {
    used.Add(pod->shape.requests);
    const auto over = [&](const auto& request) {
      return used[request.first] > nodes.column(request.first).free[slot];
    };
    if (std::ranges::any_of(pod->shape.requests, over)) break;
    ++fitting;
  }
  return fitting;
}

}  // namespace

JobRule ArrangeRoles(int64_t weight) {
  return [weight](const ClusterState& /*state*/, const Job& job, JobRules& rules) {
    if (!job.group) return;
    const StringMap& annotations = job.group->annotations;
    rules.role_order = ListIn(annotations, "volcano.sh/task-topology-task-order", ',');
    RolePairs near = PairsIn(annotations, "volcano.sh/task-topology-affinity");
    RolePairs apart = PairsIn(annotations, "volcano.sh/task-topology-anti-affinity");
    if (near.empty() && apart.empty()) return;

    rules.plugins.Add(ScorerOf([weight, &job, near = std::move(near), apart = std::move(apart)](
                                   const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
                                   std::span<int64_t> scores) {
      std::vector<int64_t> pull(nodes.SlotLimit());
      std::set<std::string> placed{pod.name};
      nodes.pods().ForEachInGroup(pod, [&](const Pod& other, const std::string& node) {
        placed.insert(other.name);
        const std::pair roles(pod.role, other.role);
        // A companion that is there counts for more than room for one that is still to come.
        if (const auto slot = nodes.Find(node))
          pull[*slot] += 2 * (int{near.contains(roles)} - int{apart.contains(roles)});
      });
      std::vector<const Pod*> to_come;
      for (const auto& [name, task] : job.tasks) {
        if (task.stage == Task::Stage::kWaiting && !placed.contains(name) &&
            near.contains({pod.role, task.pod->role}))
          to_come.push_back(task.pod.get());
      }
      int64_t strongest = 1;
      candidates.ForEach([&](Slot slot) {
        if (!to_come.empty()) pull[slot] += CountFitting(nodes, slot, pod, to_come);
        strongest = std::max(strongest, std::abs(pull[slot]));
      });
      candidates.ForEach(
          [&](Slot slot) { scores[slot] += weight * kNodeScoreRange * pull[slot] / strongest; });
    }));
  };
}

}  // namespace berth::engine
