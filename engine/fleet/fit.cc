#include "engine/fleet/fit.h"

#include <cmath>

namespace berth::engine {
namespace {

// What would make the cluster's API server refuse the pods. Empty if nothing.
std::string AdmissionObstacle(const ClusterReport& report, const Workload& workload) {
  const std::string& ns = workload.gangs.front().group.ns;
  if (!workload.needs_privilege.empty() && !report.privileged_namespaces.contains(ns)) {
    return fmt::format("where the namespace {} is not labelled privileged, as {} needs", ns,
                       workload.needs_privilege);
  }
  for (const std::string& name : workload.needed_priority_classes) {
    if (!report.priority_classes.Find(name)) return "without the PriorityClass " + name;
  }
  return "";
}

const char* Describe(Wait::Cause cause) {
  if (cause == Wait::Cause::kQuota) return "whose queue cannot take the workload";
  return cause == Wait::Cause::kUnsupported ? "whose scheduler cannot run the workload"
                                            : "without room for the workload";
}

}  // namespace

Fit::Finding Fit::Examine(const std::string& cluster) const {
  Finding finding{cluster};
  if (terms_.kept.contains(cluster) || terms_.reserved.contains(cluster)) return finding;
  if (const auto barred = terms_.barred.find(cluster); barred != terms_.barred.end())
    return {cluster, barred->second};
  if (terms_.only && !terms_.only->contains(cluster)) return {cluster, "unchanged"};
  const std::optional<SeatEstimate> estimate = room_.Estimate(cluster, workload_, now_);
  if (!estimate) return {cluster, "with no fresh inventory"};
  finding.obstacle = AdmissionObstacle(*room_.ReportOf(cluster), workload_);
  finding.estimate = *estimate;
  if (!estimate->enough) finding.refused = Wait::Cause::kNoRoom;
  return finding;
}

void Fit::Narrow(const ClusterTable& clusters, const ClusterRequest& /*request*/,
                 Bitset& candidates, Explanation* why) const {
  findings_.resize(clusters.SlotLimit());
  candidates.KeepIf([&](Slot slot) {
    Finding& finding = findings_[slot];
    if (finding.cluster.empty()) finding = Examine(clusters[slot].name);
    if (finding.obstacle.empty() && !finding.refused) return true;
    if (why) {
      Refusal refusal{"fit", Refusal::Reason::kOther,
                      finding.obstacle.empty() ? Describe(*finding.refused) : finding.obstacle};
      refusal.candidates.Set(slot);
      why->Add(std::move(refusal));
    }
    return false;
  });
}

void Fit::Score(const ClusterTable& /*clusters*/, const ClusterRequest& /*request*/,
                const Bitset& candidates, std::span<int64_t> scores) const {
  candidates.ForEach([&](Slot slot) {
    scores[slot] += std::lround(100 * (1 - findings_[slot].estimate.splintering));
  });
}

// The tighter fit, so that roomy clusters stay so for large gangs.
int Fit::BreakTie(const ClusterTable& /*clusters*/, Slot a, Slot b) const {
  const int64_t first = findings_[a].estimate.spare;
  const int64_t second = findings_[b].estimate.spare;
  return (first < second) - (first > second);
}

bool Fit::Confirm(Slot slot) {
  Finding& finding = findings_[slot];
  if (terms_.kept.contains(finding.cluster) || terms_.reserved.contains(finding.cluster))
    return true;
  const Trial trial = Try(finding.cluster);
  if (trial.starts()) return true;
  finding.refused = trial.refusal->cause;
  // The trial has shown which room is spoken for.
  finding.estimate = room_.Estimate(finding.cluster, workload_, now_).value();
  return false;
}

Trial Fit::Try(const std::string& cluster) const {
  std::vector<const Workload*> ahead;
  for (const std::string& queue : {std::string(), workload_.gangs.front().group.queue}) {
    const auto earmark = terms_.earmarks->find({cluster, queue});
    if (earmark != terms_.earmarks->end() && earmark->second.holder != terms_.id &&
        earmark->second.Outranks(terms_.priority))
      ahead.push_back(earmark->second.workload.get());
  }
  return room_.Try(cluster, workload_, ahead, now_);
}

std::vector<std::string> Fit::Nearest() const {
  std::vector<std::tuple<int64_t, int64_t, std::string>> distances;
  for (const Finding& finding : findings_) {
    if (!finding.refused || !finding.obstacle.empty()) continue;
    // More nodes mean more pods that end.
    distances.emplace_back(-finding.estimate.seated,
                           -static_cast<int64_t>(NodesOf(finding.cluster)), finding.cluster);
  }
  std::ranges::sort(distances);
  std::vector<std::string> nearest;
  nearest.reserve(distances.size());
  for (auto& distance : distances) nearest.push_back(std::get<std::string>(std::move(distance)));
  return nearest;
}

}  // namespace berth::engine
