#include "hub/query/room_reports.h"

#include <array>

namespace berth::hub {
namespace {

using engine::FreeRoom;
using engine::SaturatingAdd;

constexpr std::array kParts{&FreeRoom::cpu, &FreeRoom::memory, &FreeRoom::gpus, &FreeRoom::tpus};

Json Encode(const FreeRoom& room) {
  return {{"cpu", room.cpu}, {"memory", room.memory}, {"gpus", room.gpus}, {"tpus", room.tpus}};
}

int64_t AcceleratorsIn(const FreeRoom& room) { return SaturatingAdd(room.gpus, room.tpus); }

}  // namespace

Json DescribeCluster(const engine::FleetRoom& room, const std::string& cluster, Time now) {
  Json entry{{"name", cluster}, {"inventory", "Missing"}};
  const engine::ClusterReport* report = room.ReportOf(cluster);
  if (!report) return entry;

  const engine::NodeSurvey& nodes = report->nodes;
  FreeRoom free;
  FreeRoom allocatable;
  FreeRoom largest;
  std::map<std::string, std::pair<int64_t, int64_t>> models;
  nodes.live().ForEach([&](engine::Slot slot) {
    const FreeRoom left = nodes.RoomAt(slot);
    const FreeRoom size = nodes.SizeAt(slot);
    for (const auto part : kParts) {
      free.*part = SaturatingAdd(free.*part, left.*part);
      allocatable.*part = SaturatingAdd(allocatable.*part, size.*part);
      largest.*part = std::max(largest.*part, left.*part);
    }
    if (AcceleratorsIn(size) == 0) return;
    auto& [model_free, model_size] = models[nodes.rows()[slot].kind->model];
    model_free = SaturatingAdd(model_free, AcceleratorsIn(left));
    model_size = SaturatingAdd(model_size, AcceleratorsIn(size));
  });
  int64_t waiting = 0;
  for (const auto& [key, job] : report->waiting) waiting += job.workload->Size();

  entry.At("inventory") = report->FreshAt(now) ? "Fresh" : "Stale";
  entry.At("nodes") = nodes.live().Count();
  entry.At("free") = Encode(free);
  entry.At("allocatable") = Encode(allocatable);
  entry.At("largest") = Encode(largest);
  entry.At("waitingPods") = waiting;
  entry.At("reservedPods") = room.ReservedPods(cluster);
  // Names come from the cluster, and one that invents many must not swell everyone's page.
  constexpr size_t kMostModels = 16;
  for (const auto& [model, cards] : models) {
    if (entry["models"].Members().size() == kMostModels) break;
    entry.At("models").At(model.empty() ? "unlabelled" : model.substr(0, 63)) = {
        {"free", cards.first}, {"allocatable", cards.second}};
  }
  return entry;
}

Json DescribeNodes(const engine::NodeSurvey& nodes, const std::string& after, size_t count) {
  Json page{{"nodes", Json::Array()}};
  const std::span<const engine::Slot> rest = nodes.After(after);
  for (const engine::Slot slot : rest.first(std::min(count, rest.size()))) {
    const engine::NodeSurvey::Row& row = nodes.rows()[slot];
    const FreeRoom free = nodes.RoomAt(slot);
    page.At("nodes").Push({{"name", row.name},
                           {"usable", row.kind->node.usable},
                           {"model", row.kind->model},
                           {"free", Encode(free)},
                           {"allocatable", Encode(nodes.SizeAt(slot))},
                           {"scores", Encode(engine::ScoreNode(free))}});
  }
  if (rest.size() > count) page.At("next") = nodes.rows()[rest[count - 1]].name;
  return page;
}

}  // namespace berth::hub
