// What `berth simulate -o json` does, from the file to the text. The argument is the number of
// nodes.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "cli/reports.h"
#include "engine/config/configuration.h"

namespace berth::cli {
namespace {

constexpr int64_t kPodsPerNode = 8;

// More is asked for than there is, so the last fifth or so of the pods have to be explained.
void WriteCluster(std::ostream& out, int64_t nodes) {
  out << R"({"apiVersion": "v1", "kind": "List", "items": [)";
  for (int64_t i = 0; i < nodes; ++i) {
    out << fmt::format(R"({}{{"kind": "Node", "metadata": {{"name": "node-{}"}}, "status":
        {{"capacity": {{"cpu": "96", "memory": "768Gi", "nvidia.com/gpu": "8"}}}}}})",
                       i == 0 ? "" : ",", i);
  }
  std::mt19937 random(1);
  for (int64_t i = 0; i < nodes * kPodsPerNode; ++i) {
    const auto shape = random() % 48;
    out << fmt::format(
        R"(,{{"kind": "Pod", "metadata": {{"name": "pod-{}"}}, "spec": {{"containers":
        [{{"name": "main", "image": "train", "resources": {{"limits":
        {{"cpu": "{}", "memory": "32Gi", "nvidia.com/gpu": "{}"}}}}}}]}}}})",
        i, 1 + shape / 4, shape % 4 == 0 ? 2 : 1);
  }
  out << "]}";
}

void Simulate(benchmark::State& timer, bool one_by_one) {
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("berth-benchmark-{}.json", getpid());
  std::ofstream file(path);
  WriteCluster(file, timer.range(0));
  file.close();
  while (timer.KeepRunning()) {
    auto profile = engine::ParseProfile("{}", engine::BuiltInPlugins({"nvidia.com/gpu"})).value();
    if (one_by_one) profile->evicting.clear();
    Simulation simulation(std::move(profile), ReadObjectFiles({path}, Time()).value(), {}, Time());
    one_by_one ? simulation.RunOneByOne() : simulation.RunTogether();
    benchmark::DoNotOptimize(OutcomeAsJson(simulation).Dump());
  }
  timer.SetItemsProcessed(timer.iterations() * timer.range(0) * kPodsPerNode);
  std::filesystem::remove(path);
}

void BySize(benchmark::internal::Benchmark* run) {
  run->ArgName("nodes")->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(Simulate, together, false)->Apply(BySize);
BENCHMARK_CAPTURE(Simulate, one_by_one, true)->Apply(BySize);

}  // namespace
}  // namespace berth::cli
