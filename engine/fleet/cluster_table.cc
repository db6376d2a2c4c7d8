#include "engine/fleet/cluster_table.h"

namespace berth::engine {

bool ClusterTable::SetCluster(const std::string& name, std::shared_ptr<const Cluster> cluster) {
  const std::optional<Slot> slot = Find(name);
  if (cluster ? slot && (*this)[*slot] == *cluster : !slot) return false;
  if (cluster) {
    Put(std::move(cluster));
  } else {
    Erase(*slot);
  }
  score_columns_.clear();
  return true;
}

void ClusterTable::SetReport(const std::string& cluster, const std::string& resource,
                             std::shared_ptr<const ScoreReport> report) {
  auto& reports = reports_[resource];
  if (report) {
    reports[cluster] = std::move(report);
  } else {
    reports.erase(cluster);
  }
  if (reports.empty()) reports_.erase(resource);
  score_columns_.clear();
}

const std::vector<ClusterTable::ScoreCell>& ClusterTable::Scores(const std::string& resource,
                                                                 const std::string& name) const {
  const auto [column, added] = score_columns_.try_emplace({resource, name}, SlotLimit());
  const auto reports = reports_.find(resource);
  if (!added || reports == reports_.end()) return column->second;
  for (const auto& [cluster, report] : reports->second) {
    const std::optional<Slot> slot = Find(cluster);
    const auto score = report->scores.find(name);
    if (slot && score != report->scores.end()) {
      column->second[*slot] = {score->second, report->valid_until};
    }
  }
  return column->second;
}

void ClusterTable::CountDecision(const std::string& cluster, int change) {
  if ((decision_counts_[cluster] += change) == 0) decision_counts_.erase(cluster);
}

}  // namespace berth::engine
