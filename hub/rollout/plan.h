// Which clusters get a new version next. No I/O and no clock.
#pragma once

#include <string>
#include <vector>

#include "hub/rollout/strategy.h"

namespace berth::hub::rollout {

// Where one cluster stands with the version that is rolling out.
enum class Stage : uint8_t { kWaiting, kProgressing, kSucceeded, kFailed };

struct Member {
  // The group of a cluster that the Placement does not select now, but may not have meant to drop.
  static constexpr int64_t kUnselected = -1;

  bool IsSelected() const { return group_index != kUnselected; }

  std::string cluster;
  int64_t group_index = 0;
  std::string group_name;
  bool down = false;
  Stage stage = Stage::kWaiting;
  Time since;  // When it began to progress, or has been healthy from.
  // If it is unselected, the mandatory group that it was in.
  std::optional<GroupChoice> last_group;
};

// Whether it is in one of the mandatory groups, or was when it was last selected.
bool IsMandatory(const Strategy& strategy, const Member& member);

struct Plan {
  bool Complete() const { return succeeded == total && obstacle.empty(); }
  // Only a mended cluster or a new version can take it further.
  bool Stuck() const {
    return !obstacle.empty() ||
           (succeeded < total && succeeded + failed.size() + timed_out.size() == total);
  }
  // "3 of 5 clusters done, 1 in progress; failed: east"
  std::string Describe() const;

  std::vector<std::string> start;
  // Why no more clusters start, when that takes more than time to change.
  std::string obstacle;
  std::optional<Time> revisit;

  size_t total = 0;
  size_t succeeded = 0;
  size_t progressing = 0;  // With those in `start`.
  std::vector<std::string> failed;
  std::vector<std::string> timed_out;
  std::vector<std::string> away;  // Not started, and down or not selected.
};

// `members` are in name order. With an `obstacle`, nothing starts. Nor does a member that is not
// selected, since the right to change its cluster may have been withdrawn.
Plan MakePlan(const Strategy& strategy, const std::vector<Member>& members, Time now,
              const std::string& obstacle = "");

}  // namespace berth::hub::rollout
