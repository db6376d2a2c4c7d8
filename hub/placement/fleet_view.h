#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "hub/caches.h"
#include "hub/placement/interest.h"

namespace berth::hub {

// The fleet as the engine sees it, kept current from the caches. Thread-safe. Construct it before
// the controllers, so that it has taken a change in by the time they hear of it.
class FleetView {
 public:
  struct Listener {
    // A change bears on this Placement's decision.
    std::function<void(const std::string& placement_key)> on_stale = [](const std::string&) {};
    // A selection has changed, which bears on those that use Balance.
    std::function<void()> on_shift = [] {};
  };
  using Reader = std::function<void(const engine::ClusterTable&, const engine::BoundSets&)>;

  explicit FleetView(Caches& caches);

  // Set it before the caches run.
  void Listen(Listener listener) { listener_ = std::move(listener); }

  // Decides, and counts the result as that Placement's selection from now on.
  Result<engine::Decision> Decide(const std::string& key, const engine::Placement& placement);
  // For a Placement that is decided by its workload.
  void Record(const std::string& key, std::set<std::string> selection);
  // The Placement is gone, or is someone else's to decide.
  void Disown(const std::string& key);
  // Reports as stale the Placements that use Balance.
  void Rebalance();

  // Shows the clusters, and the sets of a namespace. Fails if a set that is wanted is not valid.
  Status Read(const std::string& ns, const engine::Placement& placement, const Reader& read);

  // Of `clusters`, those that the Placement surely means to leave out. A cluster that is down or
  // whose score has expired is never one of them, and a Placement that is missing or misconfigured
  // leaves out none.
  std::set<std::string> LeftOut(const std::string& placement_key, std::set<std::string> clusters);

 private:
  void FollowClusters(const ObjectPointer& before, const ObjectPointer& after);
  void FollowScores(const ObjectPointer& before, const ObjectPointer& after);
  void FollowSet(const std::string& set, const std::string& ns);
  Result<engine::BoundSets> SetsOf(const std::string& ns, const engine::Placement& placement) const;
  const std::set<std::string>& SelectionOf(const std::string& key) const;
  void Select(const std::string& key, std::set<std::string> clusters);
  template <class Predicate>
  void MarkStale(const Predicate& minds);

  Caches& caches_;
  Listener listener_;

  std::mutex mutex_;
  engine::ClusterTable table_;
  std::map<std::string, std::set<std::string>> selections_;
  // The Placements that this process has decided. For these the cache of decisions lags behind
  // `selections_`; for the rest it is the source.
  std::map<std::string, Interest> decided_;
};

}  // namespace berth::hub
