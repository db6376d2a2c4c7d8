#include "scheduler/jobs/roster.h"

#include <absl/strings/str_join.h>

#include <algorithm>

namespace berth::scheduler::jobs {
namespace {

const TaskRoster& Named(const std::vector<TaskRoster>& tasks, const std::string& name) {
  return *std::ranges::find(tasks, name, [](const TaskRoster& each) { return each.task->name; });
}

}  // namespace

bool TaskRoster::Completed() const {
  return !places.empty() && std::ranges::all_of(places, &Place::succeeded);
}

bool TaskRoster::Finished() const {
  return std::ranges::all_of(places, [](const Place& place) {
    return place.succeeded || place.Is(JobPod::Phase::kFailed);
  });
}

Roster::Roster(const api::VolcanoJob& job, const Ledger& ledger,
               const std::vector<const JobPod*>& pods) {
  for (const api::JobTask& task : job.tasks)
    tasks.push_back({&task, std::vector<Place>(task.replicas)});
  for (const JobPod* pod : pods) {
    const api::JobTask* task = job.FindTask(pod->task);
    if (!task || pod->index < 0 || pod->index >= task->replicas) {
      surplus.push_back(pod);
    } else {
      tasks[task - job.tasks.data()].places[pod->index] = {pod,
                                                           pod->version < ledger.first_version};
    }
  }
  for (TaskRoster& roster : tasks) {
    const auto known = ledger.tasks.find(roster.task->name);
    if (known == ledger.tasks.end()) continue;
    for (const int64_t index : known->second.doomed) {
      if (index < roster.task->replicas) roster.places[index].outdated = true;
    }
    for (const int64_t index : known->second.succeeded) {
      if (index < roster.task->replicas)
        roster.places[index] = {roster.places[index].pod, false, true};
    }
  }
}

bool Roster::MayRun(const TaskRoster& roster) const {
  const std::vector<std::string>& needed = roster.task->depends_on;
  const auto begun = [](const Place& place) { return place.succeeded || place.Staying(); };
  if (needed.empty() || std::ranges::any_of(roster.places, begun)) return true;
  const auto is_ready = [this](const std::string& name) {
    const TaskRoster& other = Named(tasks, name);
    return std::ranges::count_if(other.places, [](const Place& place) {
             return place.succeeded || (place.Staying() && place.pod->ready);
           }) >= other.task->min_available;
  };
  return roster.task->needs_every_dependency ? std::ranges::all_of(needed, is_ready)
                                             : std::ranges::any_of(needed, is_ready);
}

std::string Roster::WhyStuck() const {
  const auto may_get_ready = [this](const std::string& name) {
    const TaskRoster& other = Named(tasks, name);
    return std::ranges::count_if(other.places, [](const Place& place) {
             return !place.Is(JobPod::Phase::kFailed);
           }) >= other.task->min_available;
  };
  for (const TaskRoster& each : tasks) {
    if (each.places.empty() || MayRun(each)) continue;
    std::vector<std::string> lost = each.task->depends_on;
    const bool any_left = std::erase_if(lost, may_get_ready) > 0;
    if (each.task->needs_every_dependency ? lost.empty() : any_left) continue;
    return fmt::format("task {} can never start, since too many pods of {} have failed",
                       each.task->name, absl::StrJoin(lost, " and "));
  }
  return "";
}

}  // namespace berth::scheduler::jobs
