#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "engine/fleet/decision.h"

namespace berth::hub {

// The scores that each Placement's decisions show, and since when. Thread-safe.
class ScorePace {
 public:
  struct Shown {
    std::string version;  // Of the Placement: its UID and generation.
    engine::ClusterScores scores;
    Time since;
  };

  std::optional<Shown> Of(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = shown_.find(key);
    return found == shown_.end() ? std::nullopt : std::optional(found->second);
  }

  void Set(const std::string& key, Shown shown) {
    const std::lock_guard lock(mutex_);
    shown_[key] = std::move(shown);
  }

  void Forget(const std::string& key) {
    const std::lock_guard lock(mutex_);
    shown_.erase(key);
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Shown> shown_;
};

}  // namespace berth::hub
