#pragma once

#include <map>
#include <optional>
#include <string>

#include "hub/rollout/work_health.h"

namespace berth::hub::replica_sets {

// On a work: the last of its generations that has succeeded. One that is unavailable afterwards has
// failed, and is not merely slow to start.
inline constexpr const char* kSucceededAnnotation = "berth.sh/succeeded-generation";

// Since when each of a set's works has been healthy, which no API object says. A hub that restarts
// counts afresh, and so errs towards waiting longer.
class TrackRecord {
 public:
  // Sets the stage of a member whose work has the present template, and was given it at `started`.
  // If its cluster is down, it counts as done only if it has been healthy since `proven_by`.
  // Returns whether that template has ever succeeded there.
  bool Judge(const Json& work, const rollout::Health& health, Time started, Time proven_by,
             Time now, rollout::Member& member) {
    const std::string version = fmt::format("{}/{}", api::Uid(work), api::Generation(work));
    const auto earlier = earlier_.find(version);
    const bool rolled_out =
        earlier != earlier_.end() || health.stage == rollout::Stage::kSucceeded ||
        api::Annotation(work, kSucceededAnnotation) == std::to_string(api::Generation(work));
    member.stage = health.stage;
    member.since = started;
    if (!rolled_out) return false;
    std::optional<Time>& healthy_since = current_[version];
    if (health.stage == rollout::Stage::kFailed || health.available.status == false) {
      member.stage = rollout::Stage::kFailed;
      return true;
    }
    const Time first_seen = member.down ? started : now;
    healthy_since = earlier == earlier_.end() ? first_seen : earlier->second.value_or(now);
    if (member.down && *healthy_since > proven_by) {
      healthy_since.reset();
      member.stage = rollout::Stage::kProgressing;
      return true;
    }
    member.stage = rollout::Stage::kSucceeded;
    member.since = *healthy_since;
    return true;
  }

  // Forgets the works that were not judged since the last call.
  void EndVisit() { earlier_ = std::exchange(current_, {}); }

 private:
  std::map<std::string, std::optional<Time>> earlier_;
  std::map<std::string, std::optional<Time>> current_;
};

}  // namespace berth::hub::replica_sets
