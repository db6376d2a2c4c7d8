#include "engine/policies/policies.h"

namespace berth::engine {

EvictionGuard GuardCriticalPods() {
  return [](const Situation& /*situation*/, const Sacrifice& sacrifice) {
    return std::ranges::any_of(sacrifice.pods, [](const Task* task) {
      const Pod& pod = *task->pod;
      return pod.ns == "kube-system" || pod.priority_class == "system-cluster-critical" ||
             pod.priority_class == "system-node-critical";
    });
  };
}

EvictionGuard GuardDisruptionBudgets(Stores& stores) {
  return [&budgets = stores.Subscribe<DisruptionBudget>()](const Situation& /*situation*/,
                                                           const Sacrifice& sacrifice) {
    const std::string& ns = sacrifice.pods.front()->pod->ns;
    bool protects = false;
    std::map<const Task*, int> covering;
    budgets.ForEachIn(ns, [&](const DisruptionBudget& budget) {
      const auto covered = [&](const Task* task) {
        const Pod& pod = *task->pod;
        return pod.ns == ns && budget.pods.Matches(pod.labels) &&
               !budget.disrupted.contains(pod.name);
      };
      const int64_t now_going = std::ranges::count_if(sacrifice.pods, covered);
      // The budget's status already counts the pods that are terminating.
      const auto uncounted = [&](const Task* task) {
        return !task->pod->terminating && covered(task);
      };
      protects |= now_going > 0 && now_going + std::ranges::count_if(sacrifice.earlier, covered) +
                                           std::ranges::count_if(sacrifice.leaving, uncounted) >
                                       budget.allowed;
      // The API server evicts no pod that is under two budgets.
      for (const Task* task : sacrifice.pods) protects |= covered(task) && ++covering[task] > 1;
    });
    return protects;
  };
}

}  // namespace berth::engine
