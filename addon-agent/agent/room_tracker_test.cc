#include "addon-agent/agent/room_tracker.h"

#include <gtest/gtest.h>

#include "api/accelerators.h"
#include "api/inventory.h"
#include "engine/batch/scene_test.h"

namespace berth::addon_agent {
namespace {

using engine::kGpu;
using engine::MakeNode;

class RoomTrackerTest : public testing::Test {
 protected:
  void Set(const api::Kind& kind, const std::string& key, api::Feed::Decoded decoded) {
    const api::Feed* feed =
        *std::ranges::find(feeds, &kind, [](const api::Feed* any) { return &any->kind; });
    tracker.Observe({feed, key, std::move(decoded)});
  }
  void Add(const engine::Node& node) {
    Set(api::kNode, node.name, std::make_shared<engine::Node>(node));
  }

  // Returns how many nodes' loads the updates carried.
  int Sync() {
    int carried = 0;
    for (const v1::InventoryUpdate& update : tracker.TakeUpdates(false)) {
      EXPECT_TRUE(hub.Apply(update, {}).ok());
      for (const auto& entry : update.entries()) carried += entry.has_load() && !entry.gone();
    }
    return carried;
  }

  engine::FreeRoom RoomOf(const engine::Node& node) {
    Add(node);
    Sync();
    return survey.RoomAt(survey.Find(node.name).value());
  }

  const std::vector<const api::Feed*> feeds = Observation::Feeds();
  RoomTracker tracker{*api::ParseAccelerators(""), {}, {"berth"}};
  api::Inventory hub;
  const engine::NodeSurvey& survey = hub.report().nodes;
};

TEST_F(RoomTrackerTest, SendsEverythingOnceAndThenOnlyChanges) {
  const StringMap labels{{"long", std::string(500, 'x')}};
  for (int i = 0; i < 4500; ++i) Add(MakeNode(std::to_string(i), {{kGpu, 8}}, labels));
  EXPECT_EQ(Sync(), 4500);
  engine::Node heartbeat = MakeNode("7", {{kGpu, 8}}, labels);
  heartbeat.annotations["renewed"] = "now";
  Add(heartbeat);
  EXPECT_TRUE(tracker.TakeUpdates(false).empty());

  engine::Pod pod = engine::MakePod("p", {{kGpu, 3}});
  pod.node = "7";
  pod.terminating = true;
  Set(api::kPod, pod.Key(), std::make_shared<engine::Pod>(pod));
  Set(api::kNode, "8", nullptr);
  EXPECT_EQ(Sync(), 1);
  EXPECT_EQ(hub.Scores().scores["gpuClusterAvailable"].amount, 4499 * 8 - 3);
  EXPECT_EQ(RoomOf(MakeNode("7", {{kGpu, 8}}, {{"new", "label"}})).gpus, 5);
}

TEST_F(RoomTrackerTest, AMissedUpdateIsNoticed) {
  Sync();
  Add(MakeNode("lost", {}));
  tracker.TakeUpdates(false);
  EXPECT_TRUE(absl::IsFailedPrecondition(hub.Apply(tracker.TakeUpdates(true).at(0), {})));
  tracker.StartOver();
  EXPECT_EQ(Sync(), 1);
}

TEST_F(RoomTrackerTest, ANodeThatTakesNoPodsHasNoRoom) {
  engine::Node cordoned = MakeNode("n", {{kGpu, 8}});
  cordoned.usable = false;
  EXPECT_EQ(RoomOf(cordoned).gpus, 0);
  EXPECT_EQ(RoomOf(MakeNode("n", {{kGpu, 8}, {engine::kPods, 0}})).gpus, 0);
}

TEST_F(RoomTrackerTest, KnowsVendorsAndModels) {
  const std::vector<std::pair<std::string, std::string>> labelled{
      {kGpu, "cloud.google.com/gke-accelerator"},
      {kGpu, "eks.amazonaws.com/instance-gpu-name"},
      {kGpu, "karpenter.azure.com/sku-gpu-name"},
      {"amd.com/gpu", "amd.com/gpu.product-name"},
      {"gpu.intel.com/i915", "gpu.intel.com/product"},
      {"google.com/tpu", "cloud.google.com/gke-tpu-accelerator"}};
  for (const auto& [resource, label] : labelled) {
    const engine::FreeRoom room = RoomOf(MakeNode("n", {{resource, 4}}, {{label, "model"}}));
    EXPECT_EQ(resource == "google.com/tpu" ? room.tpus : room.gpus, 4) << resource;
    EXPECT_EQ(survey.rows()[0].kind->model, "model") << label;
  }
}

TEST_F(RoomTrackerTest, SlicesAndReplicasAreNotWholeGpus) {
  const auto gpus = [this](const engine::Resources& resources, const StringMap& labels) {
    return RoomOf(MakeNode("n", resources, labels)).gpus;
  };
  EXPECT_EQ(gpus({{kGpu, 56}}, {{"nvidia.com/gpu.product", "A100-SXM4-40GB-MIG-1g.5gb"}}), 0);
  EXPECT_EQ(gpus({{kGpu, 2}, {"nvidia.com/mig-1g.5gb", 42}}, {}), 2);
  EXPECT_EQ(gpus({{kGpu, 32}}, {{"nvidia.com/gpu.replicas", "4"}}), 0);
  EXPECT_EQ(gpus({{kGpu, 8}}, {{"nvidia.com/gpu.replicas", "1"}}), 8);
  EXPECT_EQ(gpus({{kGpu, 2}, {"nvidia.com/gpu.shared", 24}}, {{"nvidia.com/gpu.replicas", "4"}}),
            2);
  EXPECT_EQ(gpus({{kGpu, 7}}, {{"cloud.google.com/gke-gpu-partition-size", "1g.5gb"}}), 0);
  EXPECT_EQ(gpus({{kGpu, 4}}, {{"cloud.google.com/gke-gpu-sharing-strategy", "mps"}}), 0);
  EXPECT_EQ(gpus({{"amd.com/gpu", 64}}, {{"amd.com/compute-memory-partition", "cpx_nps4"}}), 0);
  EXPECT_EQ(gpus({{"gpu.intel.com/xe", 20}}, {{"gpu.intel.com/gpu-numbers", "0.1"}}), 0);
  EXPECT_EQ(gpus({{"gpu.intel.com/xe", 2}}, {{"gpu.intel.com/gpu-numbers", "0.1"}}), 2);
}

}  // namespace
}  // namespace berth::addon_agent
