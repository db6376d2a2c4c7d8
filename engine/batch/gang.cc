#include "engine/batch/gang.h"

#include <algorithm>

namespace berth::engine {

Quorum::Quorum(const PodGroup* group) {
  if (!group) return;
  missing_ = group->min_member;
  missing_by_role_ = group->role_minima;
  std::erase_if(missing_by_role_, [](const auto& role) { return role.second <= 0; });
  int64_t sum = 0;
  for (const auto& [role, least] : missing_by_role_) sum = SaturatingAdd(sum, least);
  // Volcano's Job controller gives every role a minimum, even where the job asks for fewer in all.
  if (sum > missing_) missing_by_role_.clear();
}

void Quorum::Count(const Pod& pod, int64_t times) {
  missing_ -= times;
  const auto role = missing_by_role_.find(pod.role);
  if (role != missing_by_role_.end() && (role->second -= times) <= 0) missing_by_role_.erase(role);
}

bool Quorum::Met() const { return missing_ <= 0 && missing_by_role_.empty(); }

bool Quorum::LacksRole(const std::string& role) const { return missing_by_role_.contains(role); }

std::string Quorum::Shortfall() const {
  const auto pods = [](int64_t count) {
    return fmt::format("{} more pod{}", count, count == 1 ? "" : "s");
  };
  if (missing_ > 0 || missing_by_role_.empty()) return pods(missing_);
  const auto& [role, count] = *missing_by_role_.begin();
  return pods(count) + " of role " + role;
}

Gang::Gang(Job& job, bool gangs) : quorum(gangs ? job.group.get() : nullptr) {
  bool running = false;
  for (auto& [name, task] : job.tasks) {
    const Pod& pod = *task.pod;
    if (task.Counts()) {
      if (gangs) quorum.Count(pod);
      running |= pod.phase == Pod::Phase::kActive;
    } else if (task.ours && task.stage <= Task::Stage::kNominated &&
               pod.phase == Pod::Phase::kActive && !pod.terminating && !pod.gated) {
      (pod.obstacle.empty() ? pending : obstructed).push_back(&task);
      waiting_since = std::min(waiting_since, pod.created);
    }
  }
  half_bound = gangs && running && !quorum.Met();
}

}  // namespace berth::engine
