#include <cmath>

#include "engine/batch/commitments.h"
#include "engine/batch/quota.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

Time DeadlineOf(const Job& job, std::optional<Duration> waiting_time) {
  for (const char* key : {"sla-waiting-time", "volcano.sh/sla-waiting-time"}) {
    if (!job.group || !job.group->annotations.contains(key)) continue;
    if (const auto stated = ParseDuration(job.group->annotations.at(key))) waiting_time = stated;
  }
  return waiting_time ? job.created + *waiting_time : Time::max();
}

}  // namespace

JobOrder OrderJobsByDeadline(std::optional<Duration> waiting_time) {
  return [waiting_time](const Situation& /*situation*/, const Job& job, bool /*started*/,
                        OrderKey& key) {
    key.push_back(static_cast<double>(DeadlineOf(job, waiting_time).time_since_epoch() / 1ms));
  };
}

Admission AdmitOverdue(std::optional<Duration> waiting_time) {
  return [waiting_time](const Situation& situation, const Job& job,
                        const Commitments& /*commitments*/) {
    return Vote{.permits = DeadlineOf(job, waiting_time) <= situation.now};
  };
}

Admission AdmitWithinQuota() {
  return [](const Situation& situation, const Job& job, const Commitments& commitments) {
    const auto promised = [&](const std::string& queue, const std::string& resource) {
      return commitments.InQueue(queue, resource, job.priority);
    };
    return Vote{true, situation.quota.Refusal(job.queue, job.group->min_resources, promised)};
  };
}

Admission AdmitWithinCluster(double factor) {
  return [factor](const Situation& situation, const Job& job, const Commitments& commitments) {
    for (const auto& [resource, amount] : job.group->min_resources) {
      // Only the margin goes through floating point, so a factor of 1 is exact.
      const int64_t size = situation.state.nodes().capacity()[resource];
      const int64_t limit = SaturatingAdd(
          size, std::llround(std::min(static_cast<double>(size) * (factor - 1), 1e18)));
      const int64_t left =
          std::max<int64_t>(limit - commitments.InCluster(resource, job.priority), 0);
      if (amount <= left) continue;
      return Vote{.refusal =
                      Wait{nullptr, Wait::Cause::kNoRoom,
                           fmt::format("the cluster is short of {} (wants {}, {} not yet promised)",
                                       resource, FormatAmount(resource, amount),
                                       FormatAmount(resource, left))}};
    }
    return Vote{.permits = true};
  };
}

}  // namespace berth::engine
