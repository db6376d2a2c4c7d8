#include "hub/registry/availability.h"

#include <algorithm>

#include "api/ocm_names.h"

namespace berth::hub {

Duration LeaseDuration(const Json& cluster) {
  const int64_t seconds = cluster["spec"]["leaseDurationSeconds"].Integer().value_or(0);
  return std::chrono::seconds(seconds > 0 ? std::min<int64_t>(seconds, INT32_MAX) : 60);
}

Duration Patience(const Json& cluster) { return 5 * LeaseDuration(cluster); }

std::optional<api::Condition> JudgeAvailability(const Json& cluster,
                                                const std::optional<std::string>& problem,
                                                Duration silence) {
  const auto judged = [](std::optional<bool> status, const char* reason, std::string message) {
    return api::Condition{api::kClusterAvailable, status, reason, std::move(message)};
  };
  if (!cluster["spec"]["hubAcceptsClient"].IsTrue()) {
    return judged(std::nullopt, "HubClusterAdminDenied", "the hub does not accept this cluster");
  }
  if (silence >= Patience(cluster)) {
    return judged(std::nullopt, "ManagedClusterLeaseUpdateStopped", "its link sends no heartbeats");
  }
  if (!problem) return std::nullopt;
  if (problem->empty()) return judged(true, "ManagedClusterAvailable", "its API server is live");
  return judged(false, "ManagedClusterKubeAPIServerUnavailable", *problem);
}

Json TaintsFor(const Json& cluster, Time now) {
  const std::string& available =
      api::FindCondition(cluster, api::kClusterAvailable)["status"].Text();
  std::string wanted;
  if (available != "True") {
    wanted = available == "False" ? api::kUnavailableTaint : api::kUnreachableTaint;
  }
  Json taints = Json::Array();
  for (const Json& taint : cluster["spec"]["taints"].Items()) {
    const std::string& key = taint["key"].Text();
    if (key == wanted || (key != api::kUnavailableTaint && key != api::kUnreachableTaint)) {
      taints.Push(taint);
    }
  }
  if (!wanted.empty() && taints.Find("key", wanted).IsNull()) {
    taints.Push({{"key", wanted}, {"effect", "NoSelect"}});
  }
  for (Json& taint : taints.Items()) {
    if (taint["timeAdded"].IsNull()) taint.At("timeAdded") = FormatTime(now);
  }
  return taints;
}

}  // namespace berth::hub
