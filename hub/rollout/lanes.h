// From the Placements that something names to the clusters that each of them rolls it out to.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/selector.h"
#include "hub/placement/fleet_view.h"
#include "hub/rollout/plan.h"

namespace berth::hub::rollout {

struct PlacementRef {
  std::string key;
  Json strategy;
};

// On a cluster's copy of the thing: its decision group as INDEX/NAME, if that is a mandatory one.
inline constexpr const char* kGroupAnnotation = "berth.sh/mandatory-group";

// What a cluster's copy of the thing remembers of the rollout.
struct Presence {
  std::string placement_key;
  std::string group;  // Its kGroupAnnotation.
};

// One Placement's rollout. Its caller sets each member's stage, and then asks for the plan.
struct Lane {
  Plan MakePlan(Time now) const;
  // The kGroupAnnotation that a member's `copy` should have. Null for none.
  Json GroupNote(const Member& member, const Json& copy) const;

  Strategy strategy;
  std::vector<Member> members;
  // Why no cluster may start.
  std::string obstacle;
  // Nor may one while the decisions are being rewritten.
  bool unsettled = false;
  // Why the Placement is of no use, if it is missing or misconfigured.
  std::string fault;
  // A cluster of a mandatory group is not selected, so the groups are not what they should be.
  bool lacks_canary = false;
};

struct Division {
  std::vector<Lane> lanes;  // One for each Placement, in their order.
  // The other clusters that were present: those that every Placement surely leaves out,
  std::set<std::string> left_out;
  // and those for which an outage or a mistake may be the cause.
  std::set<std::string> in_doubt;
};

// A cluster is in the lane of the last Placement that selects it. `present` gives, for each cluster
// that has the thing already, its Placement so far. It stays in that lane until the
// Placement surely leaves it out. Any other cluster joins a lane only if it is `welcome`.
Division Divide(const std::vector<PlacementRef>& placements,
                const std::map<std::string, Presence>& present,
                const std::function<bool(const Json& cluster)>& welcome, const Caches& caches,
                FleetView& view);

// The clusters that a namespace may use. Decisions that nobody keeps up can still name others.
class BoundClusters {
 public:
  BoundClusters(const Caches& caches, const std::string& ns);
  bool Contains(const ObjectPointer& cluster) const;

 private:
  std::vector<engine::Selector> sets_;
};

// Whether a cluster's link is heard from and its API server answers.
bool IsUp(const ObjectPointer& cluster);

// When a cluster that is down was found to be so.
Time DownSince(const ObjectPointer& cluster);

// Calls `listener` with a Placement's key when it or its decisions change.
void OnPlacementChange(Caches& caches, const std::function<void(const std::string&)>& listener);

// Calls `listener` with a cluster's name when something that Divide or IsUp reads of it changes.
void OnStandingChange(Caches& caches, const std::function<void(const std::string&)>& listener);

// How long a rollout may be left alone, if its plans ask to be revisited then.
Duration NextVisit(const std::optional<Time>& revisit);

// How long to let changes gather. They come in bursts, and each visit to a rollout reads all of its
// clusters, so a fixed wait would cost the square of the fleet's size.
class BurstDelay {
 public:
  // Construct it before the cache runs.
  explicit BurstDelay(Cache& clusters);
  Duration operator()() const { return 100ms + clusters_.load() * Duration(400); }

 private:
  std::atomic<int64_t> clusters_ = 0;
};

}  // namespace berth::hub::rollout
