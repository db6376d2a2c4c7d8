#include "engine/config/registry.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

void AddGuard(PluginSettings& settings, Profile& profile, const EvictionGuard& guard) {
  if (settings.Enabled("Preemptable")) profile.preempt_guards.push_back(guard);
  if (settings.Enabled("Reclaimable")) profile.reclaim_guards.push_back(guard);
}

void Priority(PluginSettings& settings, Profile& profile) {
  if (settings.Enabled("JobOrder")) {
    profile.job_orders.emplace_back(
        [](const Situation&, const Job& job, bool /*started*/, OrderKey& key) {
          key.push_back(-static_cast<double>(job.priority));
        });
  }
  profile.pods_by_priority = settings.Enabled("TaskOrder");
  if (settings.Enabled("Preemptable")) profile.preempt_by = Profile::PreemptBy::kPriority;
}

void Gangs(PluginSettings& settings, Profile& profile) {
  profile.gangs = settings.Enabled("JobReady");
  if (settings.Enabled("JobOrder")) {
    profile.job_orders.emplace_back(
        [](const Situation&, const Job&, bool started, OrderKey& key) { key.push_back(started); });
  }
  AddGuard(settings, profile, [](const Situation&, const Sacrifice& sacrifice) {
    const Job& victim = *sacrifice.pods.front()->job;
    return sacrifice.breaks_gang && victim.group && victim.group->min_member > 1;
  });
}

void Drf(PluginSettings& settings, Profile& profile) {
  if (settings.Enabled("JobOrder")) profile.job_orders.push_back(OrderJobsByShare());
  if (settings.Enabled("Hierarchy") && settings.Enabled("QueueOrder"))
    profile.queue_orders.push_back(OrderQueuesByWeightedShare());
  // Where priority comes first and has a say in preemption, it alone decides.
  if (settings.Enabled("Preemptable") && profile.preempt_by == Profile::PreemptBy::kNothing) {
    profile.preempt_by = Profile::PreemptBy::kShare;
    profile.preempt_guards.push_back(GuardFairShare());
  }
}

void Queues(QuotaSettings::Shares shares, PluginSettings& settings, Profile& profile) {
  profile.quota = {.shares = shares,
                   .limits_allocation = settings.Enabled("Allocatable"),
                   .reclaims = settings.Enabled("Reclaimable") && settings.Enabled("Preemptive")};
  if (shares == QuotaSettings::Shares::kStated) {
    profile.quota.hierarchical = settings.Enabled("Hierarchy");
    profile.quota.reclaim_levels = settings.Weight("ancestorReclaimLevel", 0);
  }
  if (settings.Enabled("QueueOrder")) {
    profile.queue_orders.emplace_back([](const Situation& situation, const std::string& queue,
                                         OrderKey& key) { situation.quota.Rank(queue, key); });
  }
  if (settings.Enabled("JobEnqueued")) profile.admission_tiers.back().push_back(AdmitWithinQuota());
  profile.reclaim_guards.push_back(GuardQueueShares());
}

void Overcommit(PluginSettings& settings, Profile& profile) {
  const double factor = settings.Number("overcommit-factor", 1.2, 1, 1e6);
  if (settings.Enabled("JobEnqueued"))
    profile.admission_tiers.back().push_back(AdmitWithinCluster(factor));
}

void Sla(PluginSettings& settings, Profile& profile) {
  const std::optional<Duration> waiting_time = settings.Wait("sla-waiting-time");
  if (settings.Enabled("JobOrder")) profile.job_orders.push_back(OrderJobsByDeadline(waiting_time));
  if (settings.Enabled("JobEnqueued"))
    profile.admission_tiers.back().push_back(AdmitOverdue(waiting_time));
}

void NodeGroups(PluginSettings& settings, Profile& profile) {
  profile.job_rules.push_back(
      KeepToNodeGroups({.strict = settings.Bool("strict", true),
                        .inherits = settings.Enabled("Hierarchy"),
                        .preference_by_order = settings.Bool("enablePreferredOrder", false),
                        .filters = settings.Enabled("Predicate"),
                        .scores = settings.Enabled("NodeOrder")}));
}

void NetworkTopology(PluginSettings& settings, Profile& profile) {
  profile.knows_hypernodes = true;
  profile.job_rules.push_back(KeepInHyperNodes(
      profile.stores,
      {.weight = settings.Weight("weight", 1) * settings.Enabled("NodeOrder"),
       .resource_weights = ResourceWeights(settings, "hypernode.binpack"),
       .packs_other_jobs = settings.Bool("hypernode.binpack.normal-pod.enable", true),
       .fading = settings.Number("hypernode.binpack.normal-pod.fading", 0.8, 0, 1)}));
}

}  // namespace

void AddJobPlugins(Registry& registry) {
  registry["priority"] = Priority;
  registry["gang"] = Gangs;
  registry["drf"] = Drf;
  registry["proportion"] = std::bind_front(Queues, QuotaSettings::Shares::kByWeight);
  registry["capacity"] = std::bind_front(Queues, QuotaSettings::Shares::kStated);
  registry["overcommit"] = Overcommit;
  registry["sla"] = Sla;
  registry["nodegroup"] = NodeGroups;
  registry["network-topology-aware"] = NetworkTopology;
  registry["conformance"] = [](PluginSettings& settings, Profile& profile) {
    AddGuard(settings, profile, GuardCriticalPods());
  };
  registry["task-topology"] = [](PluginSettings& settings, Profile& profile) {
    profile.job_rules.push_back(
        ArrangeRoles(settings.Weight("task-topology.weight", 1) * settings.Enabled("NodeOrder")));
  };
  // The API server refuses an eviction that breaks a budget, whatever the configuration says.
  registry["pdb"] = [](PluginSettings& /*settings*/, Profile& profile) {
    if (profile.evicting.empty()) return;
    profile.preempt_guards.push_back(GuardDisruptionBudgets(profile.stores));
    profile.reclaim_guards.push_back(profile.preempt_guards.back());
  };
}

}  // namespace berth::engine
