#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

// Nodes of 100 cores and 100 bytes, so that amounts read as percentages.
struct LoadScene : Scene {
  explicit LoadScene(const std::string& arguments = "{}")
      : Scene(Conf("allocate, backfill", "{name: usage, arguments: " + arguments + "}")) {
    now += 24h;
  }

  void AddNode(const std::string& name) { Add(MakeNode(name, {{kCpu, 100'000}, {kMemory, 100}})); }
  void Measure(const std::string& name, int64_t cores, int64_t memory = 0) {
    AddNode(name);
    scheduler.state().SetMetric(
        name, std::make_shared<NodeMetric>(NodeMetric{now, 1min, {cores * 1000, memory}}));
  }
  std::string Place(const std::string& name, int64_t cores = 1) {
    Add(Sized(name, cores));
    return Run()[name];
  }
  static Pod Sized(const std::string& name, int64_t cores) {
    return MakePod(name, {{kCpu, cores * 1000}, {kMemory, 1}});
  }
};

TEST(MeasuredLoad, RefusesOnlyWhatExceedsAThreshold) {
  LoadScene scene("{thresholds: {mem: 50}}");
  scene.Measure("a", 81);
  scene.Measure("b", 0, 51);
  EXPECT_EQ(scene.Place("p"), "");
  EXPECT_EQ(scene.waits["p"].message,
            "0/2 nodes fit: 1 using over 50% of their memory; 1 using over 80% of their cpu");
  scene.Measure("c", 80, 50);
  EXPECT_EQ(scene.Run()["p"], "c");
}

TEST(MeasuredLoad, AWaitingPodStartsOnceItsNodeCools) {
  LoadScene scene;
  scene.Measure("a", 95);
  EXPECT_EQ(scene.Place("p"), "");
  scene.Measure("a", 20);
  EXPECT_EQ(scene.Run()["p"], "a");
}

TEST(MeasuredLoad, AStaleMetricPassesAndScoresNothing) {
  LoadScene scene;
  scene.Measure("a", 95);
  scene.scheduler.state().ExpireMetrics(scene.now += 5min);
  EXPECT_EQ(scene.Place("p"), "");
  scene.scheduler.state().ExpireMetrics(scene.now += 1s);
  EXPECT_EQ(scene.Run()["p"], "a");
  scene.Measure("b", 70, 70);
  EXPECT_EQ(scene.Place("q"), "b");
}

TEST(MeasuredLoad, WeighsTheResources) {
  for (const auto& [arguments, node] :
       StringMap{{"{cpu.weight: 3}", "b"}, {"{memory.weight: 3}", "a"}}) {
    LoadScene scene(arguments);
    scene.Measure("a", 50, 10);
    scene.Measure("b", 10, 50);
    EXPECT_EQ(scene.Place("p"), node);
  }
}

TEST(MeasuredLoad, ABurstDoesNotAllLandOnTheIdlestNode) {
  LoadScene scene("{memory.weight: 0}");
  scene.Measure("a", 10);
  scene.Measure("b", 30);
  std::string nodes;
  for (int i = 0; i < 5; ++i) nodes += scene.Place(std::to_string(i), 10);
  EXPECT_EQ(nodes, "aaaba");  // Each counts as 7 cores.
}

TEST(MeasuredLoad, CountsAPodUntilAReportCoversAnIntervalOfIt) {
  LoadScene scene;
  scene.Measure("a", 50);
  Pod young = LoadScene::Sized("young", 50);
  young.running = true;
  young.running_since = scene.now - 59s;
  scene.AddOn("a", young);
  EXPECT_EQ(scene.Place("p"), "");
  scene.now += 1s;
  scene.Measure("a", 50);
  scene.scheduler.Reexplain();
  EXPECT_EQ(scene.Run()["p"], "a");
}

TEST(MeasuredLoad, EstimatesFromRequestLimitAndRisk) {
  const auto admits = [](const std::string& estimator, Resources requests, int64_t limit) {
    LoadScene scene("{memory.weight: 0, thresholds: {mem: 0}, estimator: " + estimator + "}");
    scene.Measure("a", 60);
    Pod starting = MakePod("starting", std::move(requests));
    starting.limits.cpu = limit;
    scene.AddOn("a", starting);
    return scene.Place("p") == "a";
  };
  EXPECT_FALSE(admits("{}", {{kCpu, 25'000}}, 0));  // 25 x 0.7 x 1.2 = 21
  EXPECT_FALSE(admits("{}", {{"kubernetes.io/batch-cpu", 25'000}}, 0));
  EXPECT_TRUE(admits("{risk_threshold: 0.61}", {{kCpu, 25'000}}, 0));
  EXPECT_FALSE(admits("{burst_ratio: 0.5}", {{kCpu, 10'000}}, 30'000));  // (7 + 10) x 1.2
  EXPECT_TRUE(admits("{risk_factor: 9}", {{kCpu, 10'000}}, 20'000));
  EXPECT_TRUE(admits("{}", {}, 0));
  EXPECT_FALSE(admits("{be_cpu: 17000m}", {}, 0));
}

TEST(MeasuredLoad, NamesAWrongArgument) {
  const StringMap faults{
      {"{thresholds: {memory: 5}}", R"(unknown argument "thresholds.memory")"},
      {"{thresholds: {cpu: 101}}", "line 4: thresholds.cpu must be a number from 0 to 100"},
      {"{estimator: {be_mem: lots}}", "estimator.be_mem must be a quantity"}};
  for (const auto& [arguments, message] : faults) {
    const std::string text = Conf("allocate", "{name: usage, arguments: " + arguments + "}");
    EXPECT_THAT(Message(ParseProfile(text, BuiltInPlugins({})).status()),
                testing::HasSubstr(message));
  }
}

}  // namespace
}  // namespace berth::engine
