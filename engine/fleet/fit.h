#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/fleet/cluster_table.h"
#include "engine/fleet/fleet_room.h"
#include "engine/fleet/placement.h"
#include "engine/plugin.h"

namespace berth::engine {

// The plugin for one workload, in one decision. As a filter it drops the clusters that plainly lack
// room. As a scorer it favours those where the workload splinters the least. Only the clusters
// about to be selected go on to Confirm, which runs their schedulers.
class Fit : public Filter<Cluster>, public Scorer<Cluster> {
 public:
  static constexpr const char* kName = "Fragmentation";

  struct Terms {
    std::set<std::string> kept;      // Selected whatever else holds: its pods may be running there.
    std::set<std::string> reserved;  // Its room there is certain.
    std::map<std::string, std::string> barred;    // Each with the words that follow "3 clusters".
    const std::set<std::string>* only = nullptr;  // The rest are known not to fit.
    const Earmarks* earmarks = nullptr;
    std::string id;
    int64_t priority = 0;
  };

  Fit(FleetRoom& room, const Workload& workload, Terms terms, Time now)
      : room_(room), workload_(workload), terms_(std::move(terms)), now_(now) {}

  const std::set<std::string>& kept() const { return terms_.kept; }

  void Narrow(const ClusterTable& clusters, const ClusterRequest& request, Bitset& candidates,
              Explanation* why) const override;
  void Score(const ClusterTable& clusters, const ClusterRequest& request, const Bitset& candidates,
             std::span<int64_t> scores) const override;
  int BreakTie(const ClusterTable& clusters, Slot a, Slot b) const override;

  // Whether the workload would start in a cluster that Narrow has kept.
  bool Confirm(Slot slot);
  Trial Try(const std::string& cluster) const;
  // What a trial's cost goes by.
  size_t NodesOf(const std::string& cluster) const {
    return room_.ReportOf(cluster)->nodes.rows().size() + 1;
  }

  // The clusters that Narrow or Confirm refused for lack of room, the nearest to having it first.
  std::vector<std::string> Nearest() const;

 private:
  struct Finding {
    std::string cluster;   // Empty until it has been examined.
    std::string obstacle;  // Other than room.
    SeatEstimate estimate;
    std::optional<Wait::Cause> refused;
  };

  Finding Examine(const std::string& cluster) const;

  FleetRoom& room_;
  const Workload& workload_;
  const Terms terms_;
  const Time now_;
  mutable std::vector<Finding> findings_;  // By slot.
};

}  // namespace berth::engine
