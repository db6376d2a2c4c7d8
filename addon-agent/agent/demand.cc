#include "addon-agent/agent/demand.h"

#include <absl/hash/hash.h>

#include "api/inventory.h"
#include "api/inventory_entries.h"
#include "engine/batch/seating.h"

namespace berth::addon_agent {
namespace {

using engine::Pod;
using engine::Task;

constexpr size_t kLongestRole = 253;

bool Waits(const Pod& pod) {
  return pod.node.empty() && pod.phase == Pod::Phase::kActive && !pod.terminating;
}

// Waiting pods that are tried together: those of a PodGroup, or lone ones that are alike.
struct Line {
  void Add(const Task& task) {
    // Sets are few, and a pod is likeliest to resemble the last.
    const auto set = std::find_if(sets.rbegin(), sets.rend(), [&](const auto& known) {
      return engine::Alike(*known.first->pod, *task.pod) &&
             known.first->pod->priority == task.pod->priority;
    });
    if (set == sets.rend()) {
      sets.emplace_back(&task, 1);
      return;
    }
    ++set->second;
    if (task.pod->created < set->first->pod->created) set->first = &task;
  }

  const engine::Job& job() const { return *sets.front().first->job; }

  std::vector<std::pair<const Task*, int64_t>> sets;  // The oldest of each, and how many.
};

void DescribeStarted(const engine::Job& job, v1::WaitingEntry& waiting) {
  std::map<std::string, int64_t> started;
  std::map<std::string, std::set<std::string>> footholds;
  for (const auto& [name, task] : job.tasks) {
    if (!task.Counts()) continue;
    ++started[task.pod->role];
    if (!task.placed) continue;
    for (const auto& [resource, amount] : task.pod->shape.requests)
      footholds[task.node].insert(resource);
  }
  for (const auto& [role, count] : started) {
    v1::WaitingEntry::Role& entry = *waiting.add_started();
    entry.set_role(role.substr(0, kLongestRole));
    entry.set_count(count);
  }
  for (const auto& [node, resources] : footholds) {
    if (waiting.footholds_size() == engine::GangSpec::kMostFootholds) break;
    v1::WaitingEntry::Foothold& entry = *waiting.add_footholds();
    entry.set_node(node);
    entry.mutable_resources()->Add(resources.begin(), resources.end());
  }
}

}  // namespace

void Demand::SetPod(const std::string& key, const Pod* pod, const std::string& json) {
  if (const Task* old = state_.FindTask(key)) {
    if (const auto members = claimed_.find(api::ClaimOf(*old->pod)); members != claimed_.end()) {
      changed_claims_.insert(members->first);
      if (members->second.erase(key); members->second.empty()) claimed_.erase(members);
    }
    // Its group's quorum may change.
    waiting_changed_ |= old->job->grouped;
  }
  waiting_changed_ |= waiting_.erase(key) > 0;
  if (!pod) return;
  if (const std::string claim = api::ClaimOf(*pod); !claim.empty()) {
    claimed_[claim].insert(key);
    changed_claims_.insert(claim);
  }
  if (Waits(*pod) && !pod->gated && pod->obstacle.empty()) waiting_[key] = json;
  waiting_changed_ |= Waits(*pod) || !pod->group.empty();
}

void Demand::SetGroup(const std::string& key, const std::string& json) {
  waiting_changed_ |= std::exchange(groups_[key], json) != json;
  if (json.empty()) groups_.erase(key);
}

void Demand::Report(EntryLog& log, bool everything) {
  if (std::exchange(waiting_changed_, false) || everything) {
    EntryLog::Entry sort;
    sort.mutable_waiting();
    log.Replace(WaitingEntries(), sort);
  }
  if (everything) {
    for (const auto& [claim, pods] : claimed_) changed_claims_.insert(claim);
  }
  for (const std::string& claim : std::exchange(changed_claims_, {})) ReportClaim(log, claim);
}

std::map<std::string, EntryLog::Entry> Demand::WaitingEntries() {
  std::map<std::string, Line> lines;
  for (const auto& [key, json] : waiting_) {
    const Task& task = *state_.FindTask(key);
    const Pod& pod = *task.pod;

    if (task.job->grouped && !task.job->group) continue;
    // Hashed, since anyone can name a queue of any length.
    const size_t sort =
        absl::HashOf(pod.queue, task.job->priority, engine::PodShapeHash()(pod.shape));
    lines[task.job->grouped ? task.job->key
                            : fmt::format("{}/{}/{:x}", pod.ns, api::ClaimOf(pod), sort)]
        .Add(task);
  }
  std::vector<const std::pair<const std::string, Line>*> order;
  order.reserve(lines.size());
  for (const auto& line : lines) order.push_back(&line);
  std::ranges::stable_sort(order, {}, [](const auto* line) {
    return std::pair(-line->second.job().priority, line->second.job().created);
  });

  constexpr size_t kMostBytes = 2 << 20;
  size_t bytes = 0;
  int64_t pods_left = engine::ClusterReport::kMostWaitingPods;
  std::map<std::string, EntryLog::Entry> entries;
  for (const auto* line : order) {
    if (entries.size() == engine::ClusterReport::kMostWaitingJobs) break;
    const engine::Job& job = line->second.job();
    v1::WaitingEntry waiting;
    for (const auto& [task, count] : line->second.sets) {
      const std::string& json = waiting_.at(task->pod->Key());
      if (pods_left == 0 || (bytes += json.size()) > kMostBytes) break;
      v1::WaitingEntry::Pods& set = *waiting.add_sets();
      set.set_pod(json);
      set.set_count(std::min(count, pods_left));
      pods_left -= set.count();
    }
    if (waiting.sets().empty()) break;
    waiting.set_claim(api::ClaimOf(*line->second.sets.front().first->pod));
    if (job.group) waiting.set_pod_group(groups_.at(job.key));
    DescribeStarted(job, waiting);
    *entries[line->first].mutable_waiting() = std::move(waiting);
  }
  return entries;
}

void Demand::ReportClaim(EntryLog& log, const std::string& claim) const {
  EntryLog::Entry entry;
  entry.mutable_claim();
  const auto members = claimed_.find(claim);
  if (members == claimed_.end()) return log.Remove(claim, entry);
  engine::ClaimedPods pods;
  std::map<engine::Resources, int64_t> bound;
  for (const std::string& key : members->second) {
    const Pod& pod = *state_.FindTask(key)->pod;
    if (pod.phase != Pod::Phase::kActive) {
      ++pods.finished;
    } else if (pod.node.empty()) {
      ++pods.waiting;
    } else {
      ++bound[pod.shape.requests];
    }
  }
  pods.bound = {bound.begin(), bound.end()};
  *entry.mutable_claim() = api::EncodeClaimEntry(pods);
  log.Put(claim, std::move(entry));
}

}  // namespace berth::addon_agent
