#include "engine/plugins/lambda_plugins.h"
#include "engine/plugins/node_scorers.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

constexpr const char* kLabel = "volcano.sh/nodegroup-name";

// The queue whose affinity holds for `name`. Null if none has any.
const Queue* Governing(const ClusterState& state, std::string name, bool inherits) {
  for (size_t steps = 0; steps <= state.queues().all().size(); ++steps) {
    const Queue* queue = state.FindQueue(name);
    if (!queue || queue->affinity != Queue::NodeGroups() ||
        queue->anti_affinity != Queue::NodeGroups())
      return queue;
    if (!inherits || name == kRootQueue) break;
    name = queue->parent.empty() ? kRootQueue : queue->parent;
  }
  return nullptr;
}

Bitset NodesIn(const NodeTable& nodes, const std::vector<std::string>& groups) {
  Bitset members = nodes.live();
  nodes.labels().Narrow({kLabel, Requirement::Operator::kIn, groups}, members);
  return members;
}

Bitset Allowed(const NodeTable& nodes, const Queue* queue, bool strict) {
  if (!queue) {
    Bitset unlabelled = strict ? Bitset() : nodes.live();
    nodes.labels().Narrow({kLabel, Requirement::Operator::kDoesNotExist}, unlabelled);
    return unlabelled;
  }
  Bitset allowed = NodesIn(nodes, queue->affinity.required);
  allowed |= NodesIn(nodes, queue->affinity.preferred);
  allowed -= NodesIn(nodes, queue->anti_affinity.required);
  allowed |= NodesIn(nodes, queue->anti_affinity.preferred);
  return allowed;
}

void AddPoints(const NodeTable& nodes, const Queue& queue, bool by_order, const Bitset& candidates,
               std::span<int64_t> scores) {
  const Bitset avoided = candidates & NodesIn(nodes, queue.anti_affinity.preferred);
  const auto add = [&](const std::vector<std::string>& groups, int64_t points) {
    ((candidates & NodesIn(nodes, groups)) - avoided).ForEach([&](Slot slot) {
      scores[slot] += points;
    });
  };
  add(queue.affinity.required, kNodeScoreRange);
  const int64_t count = std::ssize(queue.affinity.preferred);
  for (int64_t i = 0; i < count; ++i)
    add({queue.affinity.preferred[i]},
        kNodeScoreRange / 2 * (by_order ? count - i : count) / count);
  avoided.ForEach([&](Slot slot) { scores[slot] -= kNodeScoreRange / 100; });
}

}  // namespace

JobRule KeepToNodeGroups(const NodeGroupSettings& settings) {
  return [settings](const ClusterState& state, const Job& job, JobRules& rules) {
    const Queue* queue = Governing(state, job.queue, settings.inherits);
    if (settings.filters) {
      rules.plugins.Add(
          FilterOf([allowed = Allowed(state.nodes(), queue, settings.strict), &job](
                       const NodeTable&, const Pod&, Bitset& candidates, Explanation* why) {
            KeepOnly(allowed, "nodegroup", "outside the node groups of queue " + job.queue,
                     candidates, why);
          }));
    }
    if (!queue || !settings.scores) return;
    rules.plugins.Add(
        ScorerOf([queue, settings](const NodeTable& nodes, const Pod&, const Bitset& candidates,
                                   std::span<int64_t> scores) {
          AddPoints(nodes, *queue, settings.preference_by_order, candidates, scores);
        }));
  };
}

}  // namespace berth::engine
