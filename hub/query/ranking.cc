#include "hub/query/ranking.h"

#include "engine/fleet/fit.h"

namespace berth::hub {
namespace {

// Each trial holds up the fleet's own decisions, so a large fleet has only its front tried.
constexpr size_t kMostNodesTried = 5'000;
// What fits into a FleetQuery.
constexpr size_t kMostClustersListed = 4'000;

// Runs the schedulers of `clusters` in order, while the budget lasts.
void TryInTurn(const engine::Fit& fit, const std::vector<std::string>& clusters,
               std::map<std::string, engine::Trial>& trials) {
  size_t nodes = 0;
  for (const std::string& cluster : clusters) {
    if (nodes >= kMostNodesTried) return;
    nodes += fit.NodesOf(cluster);
    trials[cluster] = fit.Try(cluster);
  }
}

}  // namespace

Result<Json> RankClusters(FleetView& view, const std::string& ns,
                          const engine::ClusterRequest& request) {
  engine::Decision decision;
  std::vector<engine::Assessment> assessments;
  BERTH_TRY(view.Read(ns, request.placement, [&](const auto& clusters, const auto& sets) {
    decision = engine::Decide(clusters, sets, request);
    assessments = engine::Assess(clusters, sets, request, decision);
  }));

  std::map<std::string, engine::Trial> trials;
  if (request.fit) {
    std::vector<std::string> runners_up;
    for (const engine::Assessment& assessment : assessments) {
      if (!assessment.selected && assessment.refusal.empty())
        runners_up.push_back(assessment.cluster);
    }
    TryInTurn(*request.fit, runners_up, trials);
    TryInTurn(*request.fit, request.fit->Nearest(), trials);
  }
  for (engine::Assessment& assessment : assessments) {
    const auto trial = trials.find(assessment.cluster);
    if (trial != trials.end() && trial->second.refusal)
      assessment.refusal = trial->second.refusal->message;
  }
  std::ranges::stable_sort(assessments, {}, [](const engine::Assessment& assessment) {
    return assessment.selected ? 0 : 1 + !assessment.refusal.empty();
  });

  Json ranking{{"message", decision.message}, {"clusters", Json::Array()}};
  if (assessments.size() > kMostClustersListed) {
    assessments.resize(kMostClustersListed);
    ranking.At("message") =
        fmt::format("{}; only the first {} are listed", decision.message, kMostClustersListed);
  }
  for (const engine::Assessment& assessment : assessments) {
    Json& entry = ranking.At("clusters").Push({{"name", assessment.cluster}});
    if (!assessment.selected && !assessment.refusal.empty()) {
      entry.At("verdict") = "Out";
      entry.At("reason") = assessment.refusal;
      continue;
    }
    const bool certain = !request.fit || trials.contains(assessment.cluster);
    entry.At("verdict") = assessment.selected ? "Selected" : certain ? "Fits" : "Untried";
    entry.At("score") = assessment.score;
    for (const auto& [plugin, points] : assessment.by_plugin)
      entry.At("scoreByPlugin").At(plugin) = points;
  }
  return ranking;
}

}  // namespace berth::hub
