#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "engine/fleet/decision.h"
#include "hub/caches.h"
#include "hub/placement/options.h"

namespace berth::hub {

// The fleet as the engine sees it, kept current from the caches. Thread-safe. Construct it before
// the controllers, so that it has taken a change in by the time they hear of it.
class FleetView {
 public:
  FleetView(Caches& caches, const PlacementOptions& options);

  // Told whenever a change bears on a Placement's decision. Set it before the caches run.
  void OnStale(std::function<void(const std::string& placement_key)> listener) {
    on_stale_ = std::move(listener);
  }

  // Decides, and counts the result as that Placement's selection from now on.
  Result<engine::Decision> Decide(const Json& placement);

  // The Placement is gone, or is someone else's to decide.
  void Disown(const std::string& placement_key);

  // Of `clusters`, those that the Placement surely means to leave out. A cluster that is down or
  // whose score has expired is never one of them, and a Placement that is missing or misconfigured
  // leaves out none.
  std::set<std::string> LeftOut(const std::string& placement_key, std::set<std::string> clusters);

 private:
  void FollowClusters(const ObjectPointer& before, const ObjectPointer& after);
  void FollowScores(const ObjectPointer& before, const ObjectPointer& after);
  Result<engine::Decision> Evaluate(const Json& object, const engine::Placement& placement);
  void Select(const std::string& placement_key, std::set<std::string> clusters);
  void MarkStale(const std::string& key_prefix);

  Caches& caches_;
  std::function<void(const std::string&)> on_stale_ = [](const std::string& /*key*/) {};

  std::mutex mutex_;
  engine::ClusterTable table_;
  std::map<std::string, std::set<std::string>> selections_;
  // The Placements that this process has decided, each with the AddOnPlacementScores it reads. For
  // these the cache of decisions lags behind `selections_`; for the rest it is the source.
  std::map<std::string, std::set<std::string>> decided_;
};

}  // namespace berth::hub
