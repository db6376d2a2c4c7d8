// The hub's speed and size on large fleets, with inventories that went through the agent's code.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <list>
#include <random>

#include "addon-agent/agent/twin_test.h"
#include "api/job_workload.h"
#include "engine/fleet/dispatcher.h"

namespace berth::addon_agent {
namespace {

constexpr const char* kGpu = "nvidia.com/gpu";
const Time kNow = Time() + 24h;

// Twenty labels, as a cloud gives them. With the host name, two differ on every node.
Json CloudNode(const std::string& cluster, int64_t index, std::mt19937& random) {
  StringMap labels{
      {"nvidia.com/gpu.product", random() % 2 ? "NVIDIA-H100-80GB-HBM3" : "NVIDIA-A100-SXM4"},
      {"topology.kubernetes.io/zone", fmt::format("region-1{}", random() % 3)},
      {"example.com/instance-id", fmt::format("i-{:08x}{:08x}", random(), random())}};
  while (labels.size() < 19)
    labels[fmt::format("example.com/feature-{}", labels.size())] = "present";
  return NodeObject(
      fmt::format("{}-gpu-pool-{:06}", cluster, index),
      {{"cpu", 96}, {"memory", "1024Gi"}, {"pods", 110}, {"ephemeral-storage", "2Ti"}, {kGpu, 8}},
      labels);
}

// The updates of a cluster in which each node has a random load.
std::vector<v1::InventoryUpdate> RandomInventory(int64_t nodes, std::mt19937& random) {
  RoomTracker tracker(api::ParseAccelerators("").value(), {}, {"berth"});
  const auto observe = [&](const api::Kind& kind, const Json& object) {
    tracker.Observe(Observation::Of(
        *std::ranges::find(api::Feeds(), &kind, [](const api::Feed& feed) { return &feed.kind; }),
        object));
  };
  const std::string cluster = fmt::format("cluster-{:08x}", random());
  for (int64_t index = 0; index < nodes; ++index) {
    const Json node = CloudNode(cluster, index, random);
    observe(api::kNode, node);
    Json pod = PodWithLimits({{"cpu", random() % 64},
                              {"memory", fmt::format("{}Gi", random() % 700)},
                              {kGpu, random() % 9}});
    pod.At("metadata") = {{"namespace", "ns"}, {"name", api::Name(node)}};
    pod.At("spec").At("nodeName") = api::Name(node);
    observe(api::kPod, pod);
  }
  return tracker.TakeUpdates(true);
}

struct Fleet {
  // Making inventories is the slow part, so clusters take turns at 5,000 nodes.
  Fleet(int64_t clusters, int64_t nodes) {
    std::vector<std::vector<v1::InventoryUpdate>> patterns(std::min(clusters, 5'000 / nodes));
    for (auto& pattern : patterns) pattern = RandomInventory(nodes, random);
    for (int64_t index = 0; index < clusters; ++index) {
      const std::string name = fmt::format("cluster-{}", index);
      api::Inventory& inventory = inventories.emplace_back();
      for (const v1::InventoryUpdate& update : patterns[index % patterns.size()])
        inventory.Apply(update, kNow).IgnoreError();
      table.SetCluster(name, std::make_shared<engine::Cluster>(engine::Cluster{name}));
      dispatcher.Report(name, &inventory.report());
    }
  }

  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same fleet in every run.
  std::list<api::Inventory> inventories;
  engine::ClusterTable table;
  engine::Dispatcher dispatcher;
};

// Each gang has a shape of its own, and is ranked, confirmed and reserved. The reservations stay,
// so most gangs go to a cluster whose scheduler the hub has first to set up.
void RankGang(benchmark::State& state) {
  Fleet fleet(state.range(0), state.range(1));
  const auto decide = [&](const std::string& /*ns*/, const engine::ClusterRequest& request) {
    return engine::Decide(fleet.table, {{"global", {}}}, request);
  };
  int64_t placed = 0;
  while (state.KeepRunning()) {
    state.PauseTiming();
    const std::string name = fmt::format("gang-{}", state.iterations());
    Json pod = PodWithLimits({{"cpu", fmt::format("{}m", 1000 + fleet.random() % 8000)},
                              {"memory", fmt::format("{}Gi", 8 + fleet.random() % 64)},
                              {kGpu, 1 << fleet.random() % 3}});
    if (fleet.random() % 4 == 0)
      pod.At("spec").At("nodeSelector").At("nvidia.com/gpu.product") = "NVIDIA-A100-SXM4";
    const Json gang = GangObjects(name, {{"minMember", 64}}, std::vector(64, pod), kNow);
    const engine::Application application{
        "ns", "ns/" + name, name, api::DeriveWorkload(gang, "ns").value(), {.count = 1}, kNow};
    state.ResumeTiming();
    fleet.dispatcher.Enter(name, application, {});
    fleet.dispatcher.Pass(decide, kNow);
    placed += std::ssize(fleet.dispatcher.AwardOf(name)->bookings);
  }
  state.counters["placed"] = static_cast<double>(placed);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MiB"] =
      static_cast<double>(usage.ru_maxrss >> 10);  // Of the process so far.
}
BENCHMARK(RankGang)
    ->ArgNames({"clusters", "nodes"})
    ->Args({100, 100})
    ->Args({1000, 100})
    ->Args({10'000, 100})
    ->Args({200, 5000})
    ->Iterations(200)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace berth::addon_agent
