#include "addon-agent/metrics/batch.h"

#include <gmock/gmock.h>

#include "base/yaml.h"

namespace berth::addon_agent {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kBatchCpu = "kubernetes.io/batch-cpu";

Json Yaml(const std::string& text) { return ParseYaml(text).value(); }

// 100 cores of which 2 are reserved, and 1000 bytes.
struct Batch : testing::Test {
  Result<BatchSettings> Settings() const {
    const Json config_map{{"data", {{"colocation-config", config}}}};
    return BatchSettings::For(node, SloConfig::Decode(config_map).colocation);
  }
  engine::Compute Allocatable() const {
    return BatchAllocatable(node, Settings().value(), Measurement::Decode(metric, {}), pods);
  }
  Json Offer(int64_t cpu, Time now) const {
    return OfferPatch(node, Settings().value(), {cpu, 1}, now);
  }

  void AddPod(const std::string& name, engine::Resources requests, StringMap labels = {},
              int64_t priority = 0) {
    engine::Pod pod{.ns = "ns", .name = name, .labels = std::move(labels), .priority = priority};
    pod.shape.requests = std::move(requests);
    pods[pod.Key()] = std::make_shared<engine::Pod>(pod);
  }
  void Measure(const std::string& name, int cores, const std::string& priority = "") {
    metric.At("status")
        .At("podsMetric")
        .Push({{"namespace", "ns"},
               {"name", name},
               {"priority", priority},
               {"podUsage", {{"resources", {{"cpu", cores}}}}}});
  }
  void AddApplication(const std::string& priority, int cores) {
    metric.At("status")
        .At("hostApplicationMetric")
        .Push({{"priority", priority}, {"usage", {{"resources", {{"cpu", cores}}}}}});
  }
  void Mark(const char* where, const std::string& name, const std::string& value) {
    node.At("metadata").At(where).At("node.koordinator.sh/" + name) = value;
  }

  std::string config = R"({"enable": true})";
  Json node =
      Yaml("status: {capacity: {cpu: 100, memory: 1k}, allocatable: {cpu: 98, memory: 1k}}");
  Json metric = Yaml("status: {nodeMetric: {systemUsage: {resources: {cpu: 7, memory: 50}}}}");
  PodsByKey pods;
};

TEST_F(Batch, ChargesTheSystemAndWhatIsOfHighPriority) {
  AddApplication("koord-prod", 3);
  AddApplication("koord-batch", 5);
  AddPod("web", {{"cpu", 50'000}});
  Measure("web", 20);
  EXPECT_EQ(Allocatable(), (engine::Compute{30'000, 600}));
  AddApplication("", 4);
  AddApplication("koord-free", 4);
  AddApplication("koord-mid", 1);
  EXPECT_EQ(Allocatable().cpu, 29'000);
  Measure("web", 90);
  EXPECT_EQ(Allocatable().cpu, 0);
}

TEST_F(Batch, AHostApplicationUsesUpTheReservationFirst) {
  Mark("annotations", "reservation", R"({"resources": {"cpu": "1"}, "reservedCPUs": "0-10,20"})");
  AddApplication("koord-prod", 5);
  EXPECT_EQ(Allocatable().cpu, 48'000);
  AddApplication("koord-prod", 1);
  EXPECT_EQ(Allocatable().cpu, 47'000);
}

TEST_F(Batch, ChargesEachKindOfPodByThePolicy) {
  AddPod("measured", {{"cpu", 8000}, {"memory", 100}});
  Measure("measured", 1);
  AddPod("exclusive", {{"cpu", 2000}}, {{"koordinator.sh/qosClass", "LSE"}});
  Measure("exclusive", 0);
  AddPod("new", {{"cpu", 4000}});
  Measure("gone", 16, "koord-prod");
  Measure("gone-batch", 30, "koord-batch");
  AddPod("labelled", {{"cpu", 30'000}}, {{"koordinator.sh/priority-class", "koord-free"}}, 9500);
  AddPod("ranked", {{"cpu", 30'000}}, {}, 5999);
  AddPod("best-effort", {});
  Measure("best-effort", 30);
  EXPECT_EQ(Allocatable(), (engine::Compute{53'000 - 23'000, 600}));
  config = "{enable: true, cpuCalculatePolicy: maxUsageRequest, memoryCalculatePolicy: request}";
  EXPECT_EQ(Allocatable(), (engine::Compute{53'000 - 30'000, 550}));
  config = "{enable: true, cpuCalculatePolicy: request, batchMemoryThresholdPercent: 10}";
  EXPECT_EQ(Allocatable(), (engine::Compute{53'000 - 23'000, 100}));
}

TEST_F(Batch, TheNearerSettingWins) {
  config = R"({"cpuReclaimThresholdPercent": 90, "nodeConfigs": [
    {"nodeSelector": {"matchLabels": {"pool": "a"}}, "enable": true, "cpuReclaimThresholdPercent": 80},
    {"nodeSelector": {"matchLabels": {"pool": "a"}}, "cpuReclaimThresholdPercent": 10}]})";
  EXPECT_FALSE(Settings().value().enabled);
  node.At("metadata").At("labels").At("pool") = "a";
  EXPECT_EQ(Allocatable().cpu, 73'000);
  Mark("annotations", "colocation-strategy", R"({"cpuReclaimThresholdPercent": 70})");
  EXPECT_EQ(Allocatable().cpu, 63'000);
  Mark("labels", "cpu-reclaim-ratio", "0.29");
  EXPECT_EQ(Allocatable().cpu, 22'000);
}

TEST_F(Batch, NormalisesAndThenLeavesThirdPartiesTheirPart) {
  Mark("annotations", "cpu-normalization-ratio", "1.2");
  Mark("annotations", "thirdPartyAllocations", R"({"allocations": [
    {"priority": "koord-batch", "resources": {"kubernetes.io/batch-cpu": "3600", "kubernetes.io/batch-memory": "1Gi"}},
    {"priority": "koord-prod", "resources": {"kubernetes.io/batch-cpu": "9000"}}]})");
  const Json patch = Offer(Allocatable().cpu, Time());
  EXPECT_EQ(patch["status"]["capacity"].Map(),
            (StringMap{{kBatchCpu, "60000"}, {"kubernetes.io/batch-memory", "0"}}));
  EXPECT_THAT(patch["metadata"].Dump(), HasSubstr("63600"));
}

TEST_F(Batch, WritesALargeChangeAtOnceAndASmallOneLater) {
  const Time start = Time() + 24h;
  EXPECT_TRUE(WithdrawalPatch(node).IsNull());
  node = Offer(1000, start);
  node.At("status").At("capacity").At(kBatchCpu) = "1k";
  EXPECT_TRUE(Offer(1100, start + 299s).IsNull());
  EXPECT_FALSE(Offer(1101, start).IsNull());
  EXPECT_FALSE(Offer(1001, start + 300s).IsNull());
  EXPECT_TRUE(Offer(1000, start + 300s).IsNull());
  EXPECT_FALSE(WithdrawalPatch(node).IsNull());
  node.At("status").At("allocatable").Erase(kBatchCpu);
  EXPECT_FALSE(Offer(1000, start).IsNull());
}

TEST_F(Batch, NamesWhatIsWrongOrWithoutEffect) {
  const StringMap faults{
      {"{\"enable\": true,", "colocation-config: "},
      {"[]", "colocation-config must be a JSON object"},
      {"{enable: 1}", "enable must be true or false"},
      {"{enable: true, degradeTimeMinutes: 0}", "degradeTimeMinutes must be a whole number from 1"},
      {"{enable: true, resourceDiffThreshold: 10%}", "resourceDiffThreshold must be a number"},
      {"{enable: true, cpuCalculatePolicy: usge}", "the nearest is \"usage\""}};
  for (const auto& [text, message] : faults) {
    config = text;
    EXPECT_THAT(Message(Settings().status()), HasSubstr(message));
  }
  config = "\xEF\xBB\xBF{\r\n\t\"enable\": true,\r\n\t\"midCPUThresholdPercent\": 5\r\n}\r\n";
  EXPECT_THAT(BatchSettings::Faults(Settings()), ElementsAre(HasSubstr("midCPUThresholdPercent")));
  Mark("annotations", "reservation", R"({"reservedCPUs": "3-1"})");
  EXPECT_THAT(Message(Settings().status()), HasSubstr("reservedCPUs"));
}

TEST_F(Batch, NamesAMisspeltSwitch) {
  config = R"({"enabled": true})";
  EXPECT_FALSE(Settings().value().enabled);
  EXPECT_THAT(BatchSettings::Faults(Settings()), ElementsAre("Berth does not act on enabled"));
}

TEST_F(Batch, WithoutASystemUsageChargesWhatNothingElseExplains) {
  metric = Yaml("status: {nodeMetric: {nodeUsage: {resources: {cpu: 35}}}}");
  AddApplication("koord-batch", 5);
  Measure("harvest", 20, "koord-batch");
  EXPECT_EQ(Allocatable().cpu, 50'000);
}

}  // namespace
}  // namespace berth::addon_agent
