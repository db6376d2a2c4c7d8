#include "hub/rollout/plan.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <functional>
#include <map>

namespace berth::hub::rollout {
namespace {

// Clusters that roll out together. The next wave begins when this one is over.
struct Wave {
  std::vector<const Member*> members;
  bool mandatory = false;
  size_t max_concurrency = SIZE_MAX;
  size_t max_failures = 0;
};

bool Chooses(const GroupChoice& choice, const Member& member) {
  const std::optional<GroupChoice> group =
      member.IsSelected() ? GroupChoice{member.group_name, member.group_index} : member.last_group;
  return group && (choice.name.empty() ? group->index == choice.index : group->name == choice.name);
}

bool IsAway(const Member& member) { return member.down || !member.IsSelected(); }

std::string Abridge(const std::vector<std::string>& names) {
  constexpr size_t kShown = 5;
  if (names.size() <= kShown) return absl::StrJoin(names, ", ");
  return fmt::format("{} and {} more", absl::StrJoin(names.begin(), names.begin() + kShown, ", "),
                     names.size() - kShown);
}

class Planner {
 public:
  Planner(const Strategy& strategy, const std::vector<Member>& members, Time now)
      : strategy_(strategy), members_(members), now_(now) {}

  Plan Run(const std::string& obstacle) {
    plan_.obstacle = obstacle;
    Count();
    if (obstacle.empty() && strategy_.type == Strategy::Type::kAll) {
      for (const Member& member : members_) {
        if (member.stage == Stage::kWaiting && member.IsSelected()) {
          plan_.start.push_back(member.cluster);
        }
      }
    } else if (obstacle.empty() && !plan_.Complete() && HasMandatoryGroups() && HasItsCanaries()) {
      for (const Wave& wave : Waves()) {
        if (!Advance(wave)) break;
      }
    }
    plan_.progressing += plan_.start.size();
    return std::move(plan_);
  }

 private:
  bool TimedOut(const Member& member) const {
    return member.stage == Stage::kProgressing && strategy_.progress_deadline &&
           now_ >= member.since + *strategy_.progress_deadline;
  }

  void RevisitAt(Time time) { plan_.revisit = std::min(plan_.revisit.value_or(time), time); }

  void Count() {
    plan_.total = members_.size();
    for (const Member& member : members_) {
      if (member.stage == Stage::kSucceeded) {
        ++plan_.succeeded;
      } else if (member.stage == Stage::kFailed) {
        plan_.failed.push_back(member.cluster);
      } else if (TimedOut(member)) {
        plan_.timed_out.push_back(member.cluster);
      } else if (member.stage == Stage::kProgressing) {
        ++plan_.progressing;
        if (strategy_.progress_deadline) RevisitAt(member.since + *strategy_.progress_deadline);
      } else if (strategy_.type == Strategy::Type::kAll ? !member.IsSelected() : IsAway(member)) {
        plan_.away.push_back(member.cluster);
      }
    }
  }

  // A canary that is misspelt, or down and so not selected, has not passed.
  bool HasMandatoryGroups() {
    for (const GroupChoice& choice : strategy_.mandatory) {
      if (std::ranges::none_of(members_, std::bind_front(Chooses, choice))) {
        plan_.obstacle =
            fmt::format("the mandatory decision group {} has no clusters",
                        choice.name.empty() ? std::to_string(choice.index) : choice.name);
        return false;
      }
    }
    return true;
  }

  // A canary that goes down leaves its group, and the group's index may pass to other clusters.
  bool HasItsCanaries() {
    if (strategy_.mandatory.empty()) return true;
    std::vector<std::string> missing;
    for (const Member& member : members_) {
      if (member.IsSelected() || member.stage == Stage::kSucceeded) continue;
      if (member.stage != Stage::kWaiting || IsMandatory(strategy_, member)) {
        missing.push_back(member.cluster);
      }
    }
    if (missing.empty()) return true;
    plan_.obstacle = "mandatory decision groups wait for the return of " + Abridge(missing);
    return false;
  }

  size_t Slots(size_t clusters) const {
    const bool limited =
        strategy_.type == Strategy::Type::kProgressive && strategy_.max_concurrency.amount > 0;
    return limited ? strategy_.max_concurrency.Of(clusters) : SIZE_MAX;
  }

  std::vector<Wave> Waves() const {
    const bool per_group = strategy_.type == Strategy::Type::kProgressivePerGroup;
    std::map<int64_t, Wave> mandatory;
    std::map<int64_t, Wave> others;
    for (const Member& member : members_) {
      const bool first = IsMandatory(strategy_, member);
      Wave& wave =
          first ? mandatory[member.group_index] : others[per_group ? member.group_index : 0];
      wave.mandatory = first;
      wave.members.push_back(&member);
    }
    std::vector<Wave> waves;
    waves.reserve(mandatory.size() + others.size());
    // Even a canary that has passed may have left its index to ordinary clusters.
    const bool shifted = mandatory.contains(Member::kUnselected);
    for (auto& [index, wave] : mandatory) {
      if (shifted) wave.max_concurrency = Slots(wave.members.size());
      waves.push_back(std::move(wave));
    }
    for (auto& [index, wave] : others) {
      const size_t size = wave.members.size();
      wave.max_failures = strategy_.max_failures.Of(per_group ? size : members_.size());
      wave.max_concurrency = Slots(size);
      waves.push_back(std::move(wave));
    }
    return waves;
  }

  // Starts what may start, and returns whether the wave is over.
  bool Advance(const Wave& wave) {
    size_t busy = 0;
    size_t failures = 0;
    std::vector<const Member*> startable;
    for (const Member* member : wave.members) {
      const Time proven = member->since + strategy_.min_success_time;
      if (member->stage == Stage::kFailed || TimedOut(*member)) {
        ++failures;
      } else if (member->stage == Stage::kProgressing) {
        ++busy;
      } else if (member->stage == Stage::kSucceeded) {
        if (strategy_.min_success_time == Duration() || now_ >= proven) continue;
        ++busy;
        RevisitAt(proven);
      } else if (wave.mandatory || !IsAway(*member)) {
        startable.push_back(member);
      }
    }
    if (failures > wave.max_failures) {
      plan_.obstacle = wave.mandatory ? "a cluster of a mandatory decision group failed"
                                      : fmt::format("more than maxFailures ({}) clusters failed",
                                                    wave.max_failures);
      return false;
    }
    for (const Member* member : startable) {
      if (busy >= wave.max_concurrency) break;
      ++busy;
      plan_.start.push_back(member->cluster);
    }
    return busy == 0;
  }

  const Strategy& strategy_;
  const std::vector<Member>& members_;
  const Time now_;
  Plan plan_;
};

}  // namespace

bool IsMandatory(const Strategy& strategy, const Member& member) {
  return std::ranges::any_of(strategy.mandatory,
                             [&](const GroupChoice& choice) { return Chooses(choice, member); });
}

std::string Plan::Describe() const {
  std::string text = fmt::format("{} of {} clusters done", succeeded, total);
  if (progressing > 0) text += fmt::format(", {} in progress", progressing);
  if (!failed.empty()) text += "; failed: " + Abridge(failed);
  if (!timed_out.empty()) text += "; timed out: " + Abridge(timed_out);
  if (!away.empty()) text += "; down or not selected: " + Abridge(away);
  if (!obstacle.empty()) text += "; halted: " + obstacle;
  return text;
}

Plan MakePlan(const Strategy& strategy, const std::vector<Member>& members, Time now,
              const std::string& obstacle) {
  return Planner(strategy, members, now).Run(obstacle);
}

}  // namespace berth::hub::rollout
