// One visit to a template addon's rollouts: what each cluster may have, and how far they have come.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "hub/addons/assignments.h"
#include "hub/rollout/lanes.h"

namespace berth::hub::addons {

// An addon's ManagedClusterAddOns, by cluster.
using Installations = std::map<std::string, ObjectPointer>;

class AddonRollout {
 public:
  AddonRollout(const Json& addon, const Installations& installations,
               const Assignments::ByCluster& earlier, ConfigReader reader, Time now);

  // `placement` is the lane's entry in the install strategy.
  void AddLane(const Json& placement, rollout::Lane lane);
  // For a cluster that no Placement governs.
  void AddByHand(const std::string& cluster);
  // For one that may yet be removed.
  void AddInDoubt(const std::string& cluster);

  Assignments::ByCluster TakeAssignments() { return std::move(assignments_); }
  // The ClusterManagementAddOn's.
  Json AddonStatus();
  std::optional<Time> revisit() const { return revisit_; }

 private:
  const Json& InstallationOf(const std::string& cluster) const;
  Assignment& Assign(const std::string& cluster, const Configs& inherited);
  void Hold(const std::string& cluster, std::string reason);
  void SetStage(rollout::Member& member, const Assignment& wanted, Duration min_success_time) const;
  void Report(const Json& placement, Configs configs, const rollout::Lane& lane,
              const rollout::Plan& plan);

  const Json& addon_;
  const Installations& installations_;
  const Assignments::ByCluster& earlier_;
  ConfigReader reader_;
  const Time now_;
  const Configs defaults_;

  Assignments::ByCluster assignments_;
  Json progressions_ = Json::Array();
  std::optional<Time> revisit_;
};

}  // namespace berth::hub::addons
