#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "hub/addons/addon_config.h"

namespace berth::hub::addons {

// What an addon's rollout lets one cluster have.
struct Assignment {
  bool operator==(const Assignment& other) const = default;

  // What it was worked out from: the addon, and the ManagedClusterAddOn's own spec.configs.
  std::string addon_uid;
  Json own_configs;
  // Empty to leave what is delivered as it is.
  Configs configs;
  // Why these are not the configs that the cluster should end up with.
  std::string held_because;
  bool faulty = false;
};

// From the controller that plans each addon's rollout to the one that deploys to each cluster,
// which records them in the ManagedClusterAddOns. They are worked out again from there.
// Thread-safe.
class Assignments {
 public:
  using ByCluster = std::map<std::string, Assignment>;

  // Told the key of each ManagedClusterAddOn whose assignment changes. Set it before any does.
  void OnChange(std::function<void(const std::string& key)> listener) {
    listener_ = std::move(listener);
  }

  std::shared_ptr<const ByCluster> Of(const std::string& addon) const {
    const std::lock_guard lock(mutex_);
    const auto found = by_addon_.find(addon);
    return found == by_addon_.end() ? std::make_shared<const ByCluster>() : found->second;
  }

  // One caller at a time for each addon.
  void Set(const std::string& addon, ByCluster assignments) {
    const auto before = Of(addon);
    const auto after = std::make_shared<const ByCluster>(std::move(assignments));
    {
      const std::lock_guard lock(mutex_);
      by_addon_[addon] = after;
      if (after->empty()) by_addon_.erase(addon);
    }
    for (const auto& [cluster, assignment] : *after) {
      const auto old = before->find(cluster);
      if (old == before->end() || old->second != assignment) {
        listener_(fmt::format("{}/{}", cluster, addon));
      }
    }
  }

 private:
  std::function<void(const std::string&)> listener_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const ByCluster>> by_addon_;
};

}  // namespace berth::hub::addons
