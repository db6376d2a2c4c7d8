#include "cli/reports.h"

#include <absl/strings/str_join.h>

#include "cli/table.h"

namespace berth::cli {
namespace {

constexpr size_t kNearestNodes = 5;

std::vector<int64_t> CardsOf(const engine::Pod& pod) {
  std::vector<int64_t> cards;
  cards.reserve(pod.cards.size());
  for (const engine::CardUse& use : pod.cards) cards.push_back(use.index);
  return cards;
}

std::string Describe(const engine::Resources& resources) {
  return absl::StrJoin(resources, ", ", [](std::string* out, const auto& entry) {
    out->append(entry.first + "=" + engine::FormatAmount(entry.first, entry.second));
  });
}

std::vector<Row> DescribeJob(const engine::ClusterState& state, const engine::Job& job) {
  std::vector<Row> rows;
  if (job.group)
    rows.push_back({"PodGroup:", fmt::format("{}, needs {} pods and has {}", job.group->name,
                                             job.group->min_member, job.tasks.size())});
  rows.push_back({"Priority:", std::to_string(job.priority)});
  if (const engine::Queue* queue = state.FindQueue(job.queue)) {
    rows.push_back({"Queue:", job.queue});
    rows.push_back(
        {"  in use:",
         Json(Describe(state.UsageOf(job.queue).allocated.ToResources())).TextOr("nothing")});
    if (!queue->capability.empty()) rows.push_back({"  capability:", Describe(queue->capability)});
  }
  return rows;
}

std::string DescribeNearest(const engine::Scheduler& scheduler, const engine::Task& task) {
  std::vector<Row> rows;
  for (const engine::Scheduler::NearNode& node : scheduler.Nearest(task, kNearestNodes)) {
    rows.push_back({"  " + node.name, node.obstacles.empty()
                                          ? "fits this pod taken alone"
                                          : absl::StrJoin(node.obstacles, "; ")});
  }
  return rows.empty()
             ? ""
             : fmt::format("\nNearest nodes for {}:\n{}", task.pod->name, FormatTable(rows));
}

}  // namespace

Json OutcomeAsJson(const Simulation& simulation) {
  Json outcome{{"bindings", Json::Array()}, {"pending", Json::Array()}};
  for (const engine::Binding& binding : simulation.bindings()) {
    Json devices = Json::Array();
    for (const int64_t card : CardsOf(*binding.pod)) devices.Push(card);
    outcome.At("bindings")
        .Push({{"namespace", binding.pod->ns},
               {"pod", binding.pod->name},
               {"node", binding.node},
               {"devices", devices}});
  }
  for (const auto& [pod, reason] : simulation.pending())
    outcome.At("pending").Push({{"namespace", pod->ns}, {"pod", pod->name}, {"reason", reason}});
  for (const engine::Eviction& eviction : simulation.evictions()) {
    for (const engine::PodPointer& pod : eviction.victims) {
      outcome.At("evictions")
          .Push({{"namespace", pod->ns}, {"pod", pod->name}, {"for", eviction.claimant}});
    }
  }
  return outcome;
}

std::string OutcomeAsTable(const Simulation& simulation) {
  std::vector<Row> rows{{"NAMESPACE", "POD", "RESULT", "NODE", "DETAIL"}};
  for (const engine::Eviction& eviction : simulation.evictions()) {
    for (const engine::PodPointer& pod : eviction.victims)
      rows.push_back({pod->ns, pod->name, "Evicted", pod->node, "for " + eviction.claimant});
  }
  for (const engine::Binding& binding : simulation.bindings()) {
    const engine::Pod& pod = *binding.pod;
    rows.push_back({pod.ns, pod.name, "Bound", binding.node,
                    pod.cards.empty() ? "" : "cards " + absl::StrJoin(CardsOf(pod), ",")});
  }
  for (const auto& [pod, reason] : simulation.pending())
    rows.push_back({pod->ns, pod->name, "Pending", "<none>", reason});
  return FormatTable(std::move(rows));
}

Result<std::string> Explain(Simulation& simulation, const api::Kind& kind, const std::string& key) {
  engine::ClusterState& state = simulation.scheduler().state();
  const engine::Task* asked = &kind == &api::kPod ? state.FindTask(key) : nullptr;
  const engine::Job* job = asked ? asked->job : state.FindJob(key);
  if (&kind == &api::kPod ? !asked : !job || !job->group) {
    for (const engine::Eviction& eviction : simulation.evictions()) {
      const auto is_asked = [&](const engine::PodPointer& pod) {
        return &kind == &api::kPod && pod->Key() == key;
      };
      if (std::ranges::any_of(eviction.victims, is_asked))
        return fmt::format("Pod {} would be evicted for {}\n", key, eviction.claimant);
    }
    return Error(Code::kNotFound, "there is no {} {}", kind.name, key);
  }

  std::map<std::string, std::string> reasons;
  for (const auto& [pod, reason] : simulation.pending()) reasons[pod->Key()] = reason;
  std::vector<Row> pods{{"POD", "WANTS", "STATE"}};
  const engine::Task* waiting = nullptr;
  for (const auto& [name, task] : job->tasks) {
    if (asked && &task != asked) continue;
    std::string outlook = task.pod->terminating ? "is terminating" : "has finished";
    if (const auto reason = reasons.find(task.pod->Key()); reason != reasons.end()) {
      outlook = "waits: " + reason->second;
      if (task.stage == engine::Task::Stage::kWaiting &&
          (!waiting || engine::SizeOf(*task.pod) > engine::SizeOf(*waiting->pod)))
        waiting = &task;
    } else if (task.placed && !task.pod->terminating) {
      outlook = (task.stage == engine::Task::Stage::kBound ? "is on " : "would start now on ") +
                task.node;
    }
    engine::Resources wants = task.pod->shape.requests;
    wants.erase(engine::kPods);
    pods.push_back({name, Describe(wants), outlook});
  }

  std::vector<Row> about = DescribeJob(state, *job);
  if (job->tasks.empty() && job->wait) about.push_back({"Waits:", job->wait->message});
  return FormatTable(about) + (job->tasks.empty() ? "" : "\n" + FormatTable(pods)) +
         (waiting ? DescribeNearest(simulation.scheduler(), *waiting) : "");
}

}  // namespace berth::cli
