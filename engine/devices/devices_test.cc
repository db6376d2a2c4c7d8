#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kCards = "volcano.sh/gpu-number";
constexpr const char* kCardMemory = "volcano.sh/gpu-memory";
constexpr const char* kIndex = "volcano.sh/gpu-index";

TEST(GpuShare, ABurstDoesNotOversellACard) {
  Scene scene;
  scene.Add(MakeNode("n", {{kCards, 2}, {kCardMemory, 48}}));
  scene.AddJob({"p", {{kCardMemory, 15}}, 3, 1});
  EXPECT_THAT(scene.Run(), SizeIs(2));
  EXPECT_EQ(scene.annotations["p0"][kIndex], "0");
  EXPECT_EQ(scene.annotations["p1"][kIndex], "1");
  EXPECT_THAT(scene.waits["p2"].message, HasSubstr("without gpushare cards"));
}

TEST(GpuShare, WholeCardsAvoidSharedRememberedAndUnhealthyOnes) {
  Scene scene;
  Node node = MakeNode("n", {{kCards, 4}, {kCardMemory, 400}});
  node.annotations["volcano.sh/gpu-unhealthy-ids"] = "0";
  scene.Add(node);
  Pod before_restart = MakePod("old", {{kCardMemory, 60}});
  before_restart.annotations[kIndex] = "2";
  scene.AddOn("n", before_restart);
  scene.AddJob({"whole", {{kCards, 2}}});
  scene.AddJob({"big", {{kCardMemory, 41}}});
  scene.AddJob({"small", {{kCardMemory, 40}}});
  EXPECT_THAT(scene.Settle(), SizeIs(2));
  EXPECT_EQ(scene.annotations["whole0"][kIndex], "1,3");
  EXPECT_EQ(scene.annotations["small0"][kIndex], "2");
}

TEST(GpuShare, ACardIsHeldForAWaitingJobAndCountedWithoutAnIndex) {
  for (const bool held : {false, true}) {
    Scene scene(Conf("allocate",
                     "{name: deviceshare, arguments: {deviceshare.GPUSharingEnable: true, "
                     "deviceshare.GPUNumberEnable: true}}"));
    scene.Add(MakeNode("n", {{kCards, 2}, {kCardMemory, 20}}));
    scene.AddOn("n", MakePod("unindexed", {{kCards, held ? 1 : 2}}));
    if (held) scene.AddJob({.name = "both", .each = {{kCards, 2}}, .priority = 9});
    scene.AddJob({"sliver", {{kCardMemory, 1}}});
    EXPECT_THAT(scene.Settle(), IsEmpty());
  }
}

TEST(DeviceShare, IgnoredResourcesNeedNoAllocatable) {
  Scene scene(
      Conf("allocate, backfill",
           "{name: deviceshare, arguments: {deviceshare.IgnoredResources: 'a.io/x, a.io/y'}}"));
  scene.Add(MakeNode("n", {}));
  scene.AddJob({"ignored", {{"a.io/y", 3}}});
  scene.AddJob({"counted", {{"a.io/z", 1}}});
  EXPECT_EQ(scene.Settle(), (StringMap{{"ignored0", "n"}}));
}

TEST(Vgpu, FollowsSlotsMemoryCoresAndOptions) {
  Scene scene(Conf("allocate", "{name: deviceshare, arguments: {deviceshare.VGPUEnable: true}}"));
  Node node = MakeNode("n", {{"volcano.sh/vgpu-number", 20}});
  node.annotations["volcano.sh/node-vgpu-register"] =
      "sick,9,1000,NVIDIA-T4,false,hami-core:t4,2,1000,NVIDIA-T4,true,hami-core:a100,9,4000,NVIDIA-"
      "A100,true,hami-core:";
  scene.Add(node);
  const auto place = [&](const std::vector<Resources>& containers, const StringMap& options = {}) {
    Pod pod = MakePod(std::to_string(scene.pods.size()), {});
    pod.annotations = options;
    for (const Resources& wanted : containers) {
      Resources& limits =
          pod.shape.container_devices.emplace_back(Resources{{"volcano.sh/vgpu-number", 1}});
      for (const auto& [name, amount] : wanted) limits["volcano.sh/vgpu-" + name] = amount;
      pod.shape.requests.insert(limits.begin(), limits.end());
    }
    scene.Add(pod);
    scene.Settle();
    return scene.annotations[pod.name]["volcano.sh/vgpu-ids-new"];
  };
  EXPECT_EQ(place({{{"memory", 300}}, {{"memory-percentage", 50}, {"cores", 20}}}),
            "t4,NVIDIA,300,0:;t4,NVIDIA,500,20:");
  EXPECT_THAT(place({{{"memory", 1}}}, {{"nvidia.com/nouse-gputype", "a100"}}), IsEmpty());
  EXPECT_EQ(place({{{"memory", 1}, {"cores", 100}}}), "a100,NVIDIA,1,100:");
  EXPECT_THAT(place({{{"memory", 1}}}), IsEmpty());
  EXPECT_EQ(scene.annotations["0"]["volcano.sh/bind-phase"], "allocating");
}

}  // namespace
}  // namespace berth::engine
