#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/fleet/cluster.h"
#include "engine/table.h"

namespace berth::engine {

// The fleet's clusters, their scores, and how often each has been chosen.
class ClusterTable : public Table<Cluster> {
 public:
  struct ScoreCell {
    ScoreReport::Score score;
    Time valid_until = Time::min();
  };

  // A null value removes. Returns whether anything changed.
  bool SetCluster(const std::string& name, std::shared_ptr<const Cluster> cluster);
  void SetReport(const std::string& cluster, const std::string& resource,
                 std::shared_ptr<const ScoreReport> report);

  // One score of every cluster, indexed by slot. Valid until the table changes.
  const std::vector<ScoreCell>& Scores(const std::string& resource, const std::string& name) const;

  void CountDecision(const std::string& cluster, int change);
  // In how many Placements' decisions each cluster stands. Those in none are left out.
  const std::map<std::string, int64_t>& decision_counts() const { return decision_counts_; }

 private:
  // By resource name, then cluster.
  std::map<std::string, std::map<std::string, std::shared_ptr<const ScoreReport>>> reports_;
  mutable std::map<std::pair<std::string, std::string>, std::vector<ScoreCell>> score_columns_;
  std::map<std::string, int64_t> decision_counts_;
};

}  // namespace berth::engine
