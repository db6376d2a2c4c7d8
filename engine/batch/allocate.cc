#include "engine/batch/allocate.h"

#include <unordered_map>

#include "engine/batch/transaction.h"

namespace berth::engine {
namespace {

// Devices first, since they are what is scarce.
std::tuple<int64_t, int64_t, int64_t> Size(const Pod& pod) {
  const Resources& requests = pod.shape.requests;
  int64_t devices = 0;
  for (const auto& [name, amount] : requests) {
    if (name.find('/') != std::string::npos) devices = SaturatingAdd(devices, amount);
  }
  return {devices, AmountOf(requests, kCpu), AmountOf(requests, kMemory)};
}

// The orders worth trying. Hard pods first packs best. Where that fails, small pods first may
// still meet a minimum that needs only some of them.
std::vector<std::vector<Task*>> Orders(std::vector<Task*> tasks) {
  // By length first, so that worker-2 comes before worker-10.
  std::ranges::stable_sort(tasks, {}, [](const Task* task) { return task->pod->name.size(); });
  const Pod& first = *tasks.front()->pod;
  if (std::ranges::all_of(tasks, [&](const Task* task) {
        return task->pod->shape == first.shape && task->pod->priority == first.priority &&
               task->pod->affinity == first.affinity;
      })) {
    return {tasks};
  }
  std::vector<std::vector<Task*>> orders(3, tasks);
  // A pod with affinity comes after those that it may want to be near.
  std::ranges::stable_sort(orders[0], std::greater(), [](const Task* task) {
    return std::tuple(task->pod->affinity.empty(), task->pod->priority, Size(*task->pod));
  });
  std::ranges::stable_sort(orders[1], std::greater(), [](const Task* task) {
    const Pod& pod = *task->pod;
    return std::tuple(pod.affinity.empty(), !pod.shape.selectors.empty(), Size(pod));
  });
  std::ranges::stable_sort(orders[2], {}, [](const Task* task) {
    return std::tuple(!task->pod->affinity.empty(), Size(*task->pod));
  });
  return orders;
}

// Places what fits, and returns what is still missing.
Quorum PlaceAll(const std::vector<Task*>& order, Quorum quorum, const NodeTable& nodes,
                NodePicker& picker, Transaction& transaction) {
  const auto place = [&](Task& task) {
    if (const std::optional<Slot> slot = picker.Pick(*task.pod)) {
      transaction.Place(task, nodes[*slot].name);
      quorum.Count(*task.pod);
    }
  };
  // Spare pods of one role must not take the room of a role that is still short.
  for (Task* task : order) {
    if (quorum.LacksRole(task->pod->role)) place(*task);
  }
  for (Task* task : order) {
    if (task->node.empty()) place(*task);
  }
  return quorum;
}

// Says what each pod without a node is short of, with the rest of its gang still in place.
std::vector<Wait> ExplainUnplaced(const std::vector<Task*>& tasks, const NodePicker& picker) {
  std::vector<Wait> waits;
  std::unordered_map<PodShape, size_t, PodShapeHash> explained;
  for (const Task* task : tasks) {
    if (!task->node.empty()) continue;
    const Pod& pod = *task->pod;
    const auto [twin, added] = explained.try_emplace(pod.shape, waits.size());
    const Pod& other = added ? pod : *waits[twin->second].pod;
    const bool alike = !added && other.affinity == pod.affinity && other.spread == pod.spread &&
                       other.anti_affinity == pod.anti_affinity && other.role == pod.role;
    waits.push_back({task->pod, Wait::Cause::kNoRoom,
                     alike ? waits[twin->second].message : picker.Explain(pod).ToString("nodes")});
  }
  return waits;
}

std::vector<Wait> ExplainGang(const Job& job, const std::vector<Task*>& tasks,
                              const Quorum& missing, const NodePicker& picker) {
  std::vector<Wait> waits = ExplainUnplaced(tasks, picker);
  if (!job.group || job.tasks.size() == 1) return waits;
  const std::string gang =
      fmt::format("PodGroup {} lacks room for {}", job.group->name, missing.Shortfall());
  const std::string others =
      fmt::format("{}. For {}, {}", gang, waits.front().pod->name, waits.front().message);
  for (Wait& wait : waits) wait.message = gang + ". " + wait.message;
  for (const Task* task : tasks) {
    if (!task->node.empty()) waits.push_back({task->pod, Wait::Cause::kNoRoom, others});
  }
  return waits;
}

// Why no attempt can succeed, whatever room there is.
std::optional<Wait> Impediment(const Job& job, const Gang& gang) {
  if (job.grouped && !job.group) {
    return Wait{nullptr, Wait::Cause::kGangIncomplete,
                fmt::format("PodGroup {} does not exist", gang.pending.front()->pod->group)};
  }
  if (job.group && !job.group->obstacle.empty()) {
    return Wait{nullptr, Wait::Cause::kUnsupported, job.group->obstacle};
  }
  Quorum at_best = gang.quorum;
  for (const Task* task : gang.pending) at_best.Count(*task->pod);
  if (at_best.Met()) return std::nullopt;
  return Wait{nullptr, Wait::Cause::kGangIncomplete,
              fmt::format("PodGroup {} needs {} that can be scheduled", job.group->name,
                          at_best.Shortfall())};
}

}  // namespace

bool Allocate(ClusterState& state, NodePicker& picker, const Job& job, const Gang& gang,
              bool explain, Plan& plan) {
  const auto report = [&](const std::vector<Wait>& waits) {
    plan.waits.insert(plan.waits.end(), waits.begin(), waits.end());
  };
  for (const Task* task : gang.obstructed) {
    plan.waits.push_back({task->pod, Wait::Cause::kUnsupported, task->pod->obstacle});
  }
  if (gang.pending.empty()) return false;
  if (const std::optional<Wait> wait = Impediment(job, gang)) {
    for (const Task* task : gang.pending)
      plan.waits.push_back({task->pod, wait->cause, wait->message});
    return false;
  }

  std::vector<Wait> waits;
  for (const std::vector<Task*>& order : Orders(gang.pending)) {
    Transaction transaction(state);
    const Quorum missing = PlaceAll(order, gang.quorum, state.nodes(), picker, transaction);
    if (missing.Met()) {
      const bool some_wait = transaction.size() < order.size();
      for (const Task* task : transaction.Commit())
        plan.bindings.push_back({task->pod, task->node});
      if (explain) report(ExplainUnplaced(order, picker));
      return some_wait;
    }
    if (explain && waits.empty()) waits = ExplainGang(job, order, missing, picker);
  }
  report(waits);
  return true;
}

}  // namespace berth::engine
