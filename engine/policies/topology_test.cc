#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kTpu = "google.com/tpu";

void AddHalfUsedSlices(Scene& scene) {
  for (const std::string pool : {"x", "y"}) {
    for (const char* host : {"0", "1"}) {
      scene.Add(MakeNode(pool + host, {{kTpu, 4}},
                         {{"cloud.google.com/gke-nodepool", pool},
                          {"cloud.google.com/gke-tpu-topology", "2x2x2"}}));
    }
    scene.AddJob({.name = "busy" + pool, .each = {{kTpu, 4}}, .node = pool + "0"});
  }
}

TEST(TpuSlices, AJobStaysInOneWithItsDriverAnywhere) {
  Scene scene;
  AddHalfUsedSlices(scene);
  scene.Add(MakeNode("plain", {{kCpu, 1}}));
  scene.AddJob({"train", {{kTpu, 4}}, 2, 3});
  scene.Add(MakePod("driver", {{kCpu, 1}}, "train"));
  EXPECT_THAT(scene.Settle(), IsEmpty());
  EXPECT_THAT(scene.waits["train1"].message, HasSubstr("outside the TPU slice x"));
  scene.RemovePod("busyy0");
  EXPECT_EQ(scene.Settle(), (StringMap{{"driver", "plain"}, {"train0", "y0"}, {"train1", "y1"}}));
}

TEST(TpuSlices, AMultisliceJobMaySpanThem) {
  Scene scene;
  AddHalfUsedSlices(scene);
  scene.AddJob({"train", {{kTpu, 4}}, 2});
  scene.Add(PodGroup{.ns = "ns",
                     .name = "train",
                     .annotations = {{"berth.sh/tpu-multislice", "true"}},
                     .min_member = 2});
  EXPECT_THAT(scene.Settle(), SizeIs(2));
}

TEST(HyperNodes, TheLowestTierThatFitsAndIsAllowed) {
  const auto place = [](int size, const PodGroup::Topology& topology) {
    Scene scene;
    for (const std::string name : {"a0", "b0", "b1", "c0"})
      scene.Add(MakeNode(name, {{kGpu, 1}}, {{"rack", name.substr(0, 1)}}));
    scene.Set("rack-a", HyperNode{1, "rack", {{.name = "a0"}}});
    scene.Set("rack-b", HyperNode{1, "rack", {{.labels = Selector::Equal({{"rack", "b"}})}}});
    scene.Set("row", HyperNode{2, "row", {{.is_node = false, .pattern = "^rack-"}}});
    scene.AddJob({"g", {{kGpu, 1}}, size});
    scene.Add(PodGroup{.ns = "ns", .name = "g", .min_member = size, .topology = topology});
    std::set<std::string> nodes;
    for (const auto& [pod, node] : scene.Settle()) nodes.insert(node);
    return nodes;
  };
  using Nodes = std::set<std::string>;
  EXPECT_EQ(place(2, {true, 2}), (Nodes{"b0", "b1"}));
  EXPECT_EQ(place(3, {.highest_tier_name = "rack"}), Nodes());
  EXPECT_EQ(place(3, {true, 2}), (Nodes{"a0", "b0", "b1"}));
  EXPECT_EQ(place(4, {true, 2}), Nodes());
  EXPECT_THAT(place(4, {false, 1}), SizeIs(4));
}

TEST(NodeGroups, AQueueKeepsToItsOwn) {
  Scene scene(Conf("allocate", "{name: nodegroup}"));
  for (const char* group : {"a", "b", "c"})
    scene.Add(MakeNode(group, {{kGpu, 1}}, {{"volcano.sh/nodegroup-name", group}}));
  scene.Set("team", Queue{.affinity = {{"c"}, {"b"}}});
  scene.AddJob({"g", {{kGpu, 1}}, 3, 1, "team"});
  scene.AddJob({"unaffiliated", {{kGpu, 1}}});
  EXPECT_EQ(scene.Settle(), (StringMap{{"g0", "c"}, {"g1", "b"}}));
}

TEST(TaskTopology, RolesAreDrawnTogetherOrKeptApart) {
  Scene scene(Conf("allocate", "{name: task-topology}"));
  scene.Add(MakeNode("a-small", {{kCpu, 1}}));
  for (const char* name : {"b", "c"}) scene.Add(MakeNode(name, {{kCpu, 2}}));
  scene.Add(PodGroup{.ns = "ns",
                     .name = "g",
                     .annotations = {{"volcano.sh/task-topology-affinity", "ps,worker"},
                                     {"volcano.sh/task-topology-anti-affinity", "ps"},
                                     {"volcano.sh/task-topology-task-order", "ps,worker"}},
                     .min_member = 4});
  for (const std::string name : {"ps0", "ps1", "worker0", "worker1"}) {
    Pod pod = MakePod(name, {{kCpu, 1}}, "g");
    pod.role = name.substr(0, name.size() - 1);
    scene.Add(pod);
  }
  EXPECT_EQ(scene.Settle(),
            (StringMap{{"ps0", "b"}, {"ps1", "c"}, {"worker0", "b"}, {"worker1", "c"}}));
}

}  // namespace
}  // namespace berth::engine
