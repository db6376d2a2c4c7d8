#include "engine/batch/quota.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

Totals Sum(std::span<Task* const> tasks) {
  Totals sum;
  for (const Task* task : tasks) sum.Add(task->pod->shape.requests);
  return sum;
}

}  // namespace

JobOrder OrderJobsByShare() {
  return [](const Situation& situation, const Job& job, bool /*started*/, OrderKey& key) {
    key.push_back(DominantShare(job.allocated, situation.quota.total()));
  };
}

QueueOrder OrderQueuesByWeightedShare() {
  return [](const Situation& situation, const std::string& queue, OrderKey& key) {
    auto path = situation.state.FindQueue(queue)->hierarchy;
    if (path.empty()) path = {{kRootQueue, 1}, {queue, 1}};
    std::vector<Totals> below(path.size());
    for (const auto& [name, usage] : situation.state.usage()) {
      const Queue* other = situation.state.FindQueue(name);
      for (size_t level = 0; other && level < path.size(); ++level) {
        if (name != queue && (level >= other->hierarchy.size() ||
                              other->hierarchy[level].first != path[level].first))
          break;
        below[level].Add(usage.allocated);
      }
    }
    for (size_t level = 1; level < path.size(); ++level) {
      key.push_back(DominantShare(below[level], situation.quota.total()) /
                    static_cast<double>(path[level].second));
    }
  };
}

EvictionGuard GuardFairShare() {
  return [](const Situation& situation, const Sacrifice& sacrifice) {
    Totals claimant = sacrifice.claimant.allocated;
    claimant.Add(sacrifice.need);
    Totals victim = sacrifice.pods.front()->job->allocated;
    victim.Add(Sum(sacrifice.pods), -1);
    return DominantShare(claimant, situation.quota.total()) >
           DominantShare(victim, situation.quota.total()) + 1e-6;
  };
}

EvictionGuard GuardQueueShares() {
  return [](const Situation& situation, const Sacrifice& sacrifice) {
    return !situation.quota.MayReclaim(sacrifice.claimant.queue, sacrifice.need,
                                       sacrifice.pods.front()->job->queue, Sum(sacrifice.pods));
  };
}

}  // namespace berth::engine
