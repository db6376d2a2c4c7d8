// The engine alone, from the events that it is fed to the plan. The first argument is the number of
// nodes. Rates are by CPU time, of which setting the scene is no part.
#include <benchmark/benchmark.h>

#include <deque>
#include <random>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

constexpr const char* kCards = "volcano.sh/gpu-number";
constexpr const char* kCardMemory = "volcano.sh/gpu-memory";
constexpr const char* kWithReclaim = "actions: enqueue, allocate, preempt, reclaim, backfill";
constexpr int64_t kGiB = int64_t{1} << 30;
constexpr int64_t kCardsPerNode = 8;

class Bench {
 public:
  explicit Bench(const benchmark::State& timer, const std::string& configuration = "{}")
      : node_count(timer.range(0)),
        scheduler_(ParseProfile(configuration, BuiltInPlugins({kGpu})).value(), {"berth"}) {}

  // Two in five are plain, two have whole GPUs, and one shares its cards.
  void AddVariedNodes() {
    const std::vector<Resources> kinds{
        {{kCpu, 32'000}, {kMemory, 128 * kGiB}},
        {{kCpu, 64'000}, {kMemory, 512 * kGiB}},
        {{kCpu, 96'000}, {kMemory, 768 * kGiB}, {kGpu, 8}},
        {{kCpu, 48'000}, {kMemory, 384 * kGiB}, {kGpu, 4}},
        {{kCpu, 64'000}, {kMemory, 256 * kGiB}, {kCards, 4}, {kCardMemory, 4 * 40'960}}};
    for (int64_t i = 0; i < node_count; ++i) AddNode(i, kinds[i % kinds.size()]);
  }

  // Nodes with a running pod on every GPU. Returns those pods.
  std::deque<PodPointer> AddFullNodes(const std::string& queue = kDefaultQueue) {
    std::deque<PodPointer> running;
    for (int64_t i = 0; i < node_count; ++i)
      AddNode(i, {{kCpu, 96'000}, {kMemory, 768 * kGiB}, {kGpu, kCardsPerNode}});
    for (int64_t i = 0; i < node_count * kCardsPerNode; ++i) {
      Pod pod = NewPod({{kCpu, 4000}, {kMemory, 16 * kGiB}, {kGpu, 1}});
      pod.node = NodeName(i % node_count);
      pod.queue = queue;
      Add(running.emplace_back(std::make_shared<Pod>(std::move(pod))));
    }
    return running;
  }

  Pod NewPod(Resources requests) {
    Pod pod = MakePod(fmt::format("worker-{}", pods_made_++), std::move(requests));
    pod.created = now_ += 1us;
    pod.labels = {{"app", "train"}, {"index", pod.name}, {"team", "research"}};
    return pod;
  }

  // Pods of 96 shapes, equally common, in random order. A quarter keep to one zone.
  std::vector<PodPointer> VariedPods(
      int64_t count, const std::function<void(Pod&, int64_t index)>& adjust = nullptr) {
    const std::vector<Resources> devices{
        {}, {}, {}, {{kGpu, 1}}, {{kGpu, 2}}, {{kCardMemory, 5120}}, {{kCardMemory, 15'360}}, {}};
    std::vector<PodPointer> pods;
    for (int64_t i = 0; i < count; ++i) {
      const size_t kind = random_() % devices.size();
      const auto size = static_cast<int64_t>(random_() % 12);
      Resources requests = devices[kind];
      requests[kCpu] = 500 * (1 + size % 4) + 100 * static_cast<int64_t>(kind);
      requests[kMemory] = (2 << size / 4) * kGiB;
      Pod pod = NewPod(std::move(requests));
      if (size % 4 == 0) pod.shape.selectors = {Selector::Equal({{"zone", ZoneName(size / 4)}})};
      if (adjust) adjust(pod, i);
      pods.push_back(std::make_shared<Pod>(std::move(pod)));
    }
    return pods;
  }

  void AddQueue(const std::string& name, const Queue& queue = {}) {
    scheduler_.state().Set(name, std::make_shared<const Queue>(queue));
  }
  void Add(const PodPointer& pod) { scheduler_.state().SetPod(pod->Key(), pod); }
  void Remove(const Pod& pod) { scheduler_.state().SetPod(pod.Key(), nullptr); }

  void Pass(Duration time) { now_ += time; }

  // Runs cycles until none is due. Evicted pods go at once.
  void Settle() {
    for (bool again = true; again;) {
      const Plan plan = scheduler_.Cycle(now_);
      for (const auto& gang : plan.starts) started += std::ssize(gang);
      for (const Eviction& eviction : plan.evictions) {
        for (const PodPointer& victim : eviction.victims) Remove(*victim);
      }
      again = plan.revisit == now_ || !plan.evictions.empty();
    }
  }

  const int64_t node_count;
  int64_t started = 0;

 private:
  static std::string NodeName(int64_t index) { return fmt::format("node-{:06}", index); }
  static std::string ZoneName(int64_t index) { return fmt::format("zone-{}", index % 3); }

  void AddNode(int64_t index, const Resources& room) {
    const std::string name = NodeName(index);
    scheduler_.state().SetNode(
        name, std::make_shared<Node>(MakeNode(name, room, {{"zone", ZoneName(index)}})));
  }

  Scheduler scheduler_;
  std::mt19937 random_{1};
  Time now_;
  int64_t pods_made_ = 0;
};

// Times the placing of every pod, with a cycle after each batch of the second argument's size.
void Place(benchmark::State& timer, Bench& bench, const std::vector<PodPointer>& pods) {
  bench.Settle();
  while (timer.KeepRunning()) {
    int64_t fed = 0;
    for (const PodPointer& pod : pods) {
      bench.Add(pod);
      if (++fed % timer.range(1) == 0) bench.Settle();
    }
    bench.Settle();
  }
  if (bench.started != std::ssize(pods)) timer.SkipWithError("some pods did not start");
  timer.SetItemsProcessed(bench.started);
}

void PlaceVaried(benchmark::State& timer, const std::function<void(Pod&, int64_t)>& adjust) {
  Bench bench(timer);
  bench.AddVariedNodes();
  Place(timer, bench, bench.VariedPods(4 * bench.node_count, adjust));
}

void VariedShapes(benchmark::State& timer) { PlaceVaried(timer, nullptr); }

void AllShapesDiffer(benchmark::State& timer) {
  PlaceVaried(timer, [](Pod& pod, int64_t index) { pod.shape.requests[kMemory] += index; });
}

void Spread(benchmark::State& timer, const char* key) {
  Bench bench(timer);
  bench.AddVariedNodes();
  Place(timer, bench, bench.VariedPods(4 * bench.node_count, [key](Pod& pod, int64_t) {
    pod.shape = MakePod("", {{kCpu, 1000}, {kMemory, kGiB}}).shape;
    pod.spread = {{key, Selector::Equal({{"app", "train"}})}};
  }));
}

void ThousandQueues(benchmark::State& timer) {
  constexpr int64_t kQueues = 1000;
  Bench bench(timer);
  bench.AddVariedNodes();
  for (int64_t i = 0; i < kQueues; ++i) bench.AddQueue(std::to_string(i), {.weight = 1 + i % 5});
  Place(timer, bench, bench.VariedPods(4 * bench.node_count, [](Pod& pod, int64_t index) {
    pod.queue = std::to_string(index % kQueues);
  }));
}

// Pods that each need two victims, by priority or from a queue that is over its share.
void Evict(benchmark::State& timer, bool reclaiming) {
  Bench bench(timer, reclaiming ? kWithReclaim : "{}");
  bench.AddQueue("greedy");
  bench.AddFullNodes(reclaiming ? "greedy" : kDefaultQueue);
  std::vector<PodPointer> pods;
  for (int64_t i = 0; i < std::min(bench.node_count, 200 * timer.range(1)); ++i) {
    Pod pod = bench.NewPod({{kCpu, 8000 + i % 4 * 1000}, {kMemory, 32 * kGiB}, {kGpu, 2}});
    pod.priority = reclaiming ? 0 : 10;
    pods.push_back(std::make_shared<Pod>(std::move(pod)));
  }
  Place(timer, bench, pods);
}

enum class Waiting : uint8_t { kTooLarge, kTooLargeAllDiffering, kForWholeNodes, kForAnyGpu };

// On a full cluster with twice as many pods waiting as it has nodes, one pod ends and one comes.
// They have waited long enough to hold room.
void ComeAndGo(benchmark::State& timer, Waiting waiting) {
  constexpr int64_t kEvents = 200;
  Bench bench(timer);
  std::deque<PodPointer> running = bench.AddFullNodes();
  const int64_t gpus = waiting == Waiting::kForAnyGpu       ? 1
                       : waiting == Waiting::kForWholeNodes ? kCardsPerNode
                                                            : 2 * kCardsPerNode;
  for (int64_t i = 0; i < 2 * bench.node_count; ++i) {
    const int64_t variant = waiting == Waiting::kTooLargeAllDiffering ? i : i % 20;
    bench.Add(std::make_shared<Pod>(
        bench.NewPod({{kCpu, 4000}, {kMemory, 16 * kGiB + variant}, {kGpu, gpus}})));
  }
  bench.Pass(10min);
  bench.Settle();
  while (timer.KeepRunning()) {
    for (int64_t i = 0; i < kEvents; ++i) {
      bench.Remove(*running[i]);
      bench.Add(std::make_shared<Pod>(bench.NewPod(running[i]->shape.requests)));
      bench.Settle();
    }
  }
  timer.counters["started"] = static_cast<double>(bench.started);
  timer.SetItemsProcessed(kEvents);
}

// What the hub does for each prediction.
void NewScheduler(benchmark::State& timer) {
  while (timer.KeepRunning()) {
    Bench bench(timer);
    bench.AddVariedNodes();
    for (const PodPointer& pod : bench.VariedPods(8)) bench.Add(pod);
    bench.Settle();
  }
}

void Once(benchmark::internal::Benchmark* run) {
  run->Iterations(1)->Unit(benchmark::kMillisecond);
}

void InBatches(benchmark::internal::Benchmark* run) {
  run->ArgNames({"nodes", "batch"})->ArgsProduct({{500, 5000}, {1, 1000}})->Apply(Once);
}

void BySize(benchmark::internal::Benchmark* run) {
  run->ArgName("nodes")->Arg(500)->Arg(5000)->Apply(Once);
}

BENCHMARK(VariedShapes)->Apply(InBatches)->Args({50'000, 1000});
BENCHMARK(AllShapesDiffer)->Apply(InBatches);
BENCHMARK_CAPTURE(Spread, zones, "zone")->Apply(InBatches);
BENCHMARK_CAPTURE(Spread, hosts, "host")->Apply(InBatches);
BENCHMARK(ThousandQueues)->Apply(InBatches);
BENCHMARK_CAPTURE(Evict, preempt, false)->Apply(InBatches);
BENCHMARK_CAPTURE(Evict, reclaim, true)->Apply(InBatches);
BENCHMARK_CAPTURE(ComeAndGo, too_large, Waiting::kTooLarge)->Apply(BySize);
BENCHMARK_CAPTURE(ComeAndGo, too_large_all_differing, Waiting::kTooLargeAllDiffering)
    ->Apply(BySize);
BENCHMARK_CAPTURE(ComeAndGo, for_whole_nodes, Waiting::kForWholeNodes)->Apply(BySize);
BENCHMARK_CAPTURE(ComeAndGo, for_any_gpu, Waiting::kForAnyGpu)->Apply(BySize);
BENCHMARK(NewScheduler)->ArgName("nodes")->Arg(100)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace berth::engine
