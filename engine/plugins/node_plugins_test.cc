#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::HasSubstr;
using Operator = Requirement::Operator;

class NodePluginsTest : public testing::Test, public Scene {
 protected:
  // The pod's node, or why it waits.
  std::string Place(const Pod& pod) {
    Add(pod);
    const StringMap bound = Scene::Run();
    return bound.contains(pod.name) ? bound.at(pod.name) : waits[pod.name].message;
  }

  void AddZones() {
    Add(MakeNode("a1", {}, {{"zone", "a"}}));
    Add(MakeNode("a2", {}, {{"zone", "a"}}));
    Add(MakeNode("b1", {}, {{"zone", "b"}}));
  }

  static Pod Labelled(const std::string& name, const std::string& app) {
    Pod pod = MakePod(name, {});
    pod.labels["app"] = app;
    return pod;
  }

  static AffinityTerm Term(const std::string& app) {
    return {"zone", Selector::Equal({{"app", app}}), {"ns"}};
  }
};

TEST_F(NodePluginsTest, AnyOneSelectorMustMatchWhole) {
  Add(MakeNode("a", {}, {{"generation", "9"}}));
  Add(MakeNode("b", {}, {{"generation", "10"}}));
  Add(MakeNode("c", {}, {{"generation", "11"}}));
  Pod pod = MakePod("p", {});
  pod.shape.selectors = {
      Selector::Nothing(),
      {{{"generation", Operator::kGreater, {"9"}}}, {{"metadata.name", Operator::kNotIn, {"b"}}}}};
  EXPECT_EQ(Place(pod), "c");
}

TEST_F(NodePluginsTest, HardTaintsBarAndSoftOnesDeter) {
  Node hard = MakeNode("a", {});
  hard.taints = {{"gpu", "yes", "NoSchedule"}};
  Add(hard);
  EXPECT_EQ(Place(MakePod("p", {})), "0/1 nodes fit: 1 with the taint gpu=yes:NoSchedule");
  Pod tolerant = MakePod("q", {});
  tolerant.shape.tolerations = {{.key = "gpu"}};
  EXPECT_EQ(Place(tolerant), "a");

  Node soft = MakeNode("b", {});
  soft.taints = {{"spot", "", "PreferNoSchedule"}};
  Add(soft);
  EXPECT_EQ(Place(MakePod("r", {})), "b");
  Add(MakeNode("c", {}));
  EXPECT_EQ(Place(MakePod("s", {})), "c");
}

TEST_F(NodePluginsTest, EveryShortResourceIsNamed) {
  Add(MakeNode("n", {{kCpu, 1500}, {kMemory, 1 << 30}}));
  const std::string why = Place(MakePod("p", {{kCpu, 2000}, {kMemory, int64_t{2} << 30}}));
  EXPECT_THAT(why, HasSubstr("short of cpu (wants 2, at most 1500m free)"));
  EXPECT_THAT(why, HasSubstr("short of memory (wants 2Gi, at most 1Gi free)"));
}

TEST_F(NodePluginsTest, HostPortsClashUnlessTheAddressesDiffer) {
  Add(MakeNode("n", {}));
  const auto on = [](const char* name, const char* address) {
    Pod pod = MakePod(name, {});
    pod.shape.host_ports = {{address, "80/TCP"}};
    return pod;
  };
  EXPECT_EQ(Place(on("a", "10.0.0.1")), "n");
  EXPECT_EQ(Place(on("b", "10.0.0.2")), "n");
  EXPECT_THAT(Place(on("c", "")), HasSubstr("host port 80/TCP"));
}

TEST_F(NodePluginsTest, AffinityWaitsForItsNeighbour) {
  AddZones();
  Pod web = Labelled("web", "web");
  web.affinity = {Term("db")};
  EXPECT_THAT(Place(web), HasSubstr("affinity"));
  AddOn("b1", Labelled("db", "db"));
  EXPECT_EQ(Scene::Run(), (StringMap{{"web", "b1"}}));

  Pod first = Labelled("first", "peer");
  first.affinity = {Term("peer")};
  EXPECT_EQ(Place(first), "a1");
}

TEST_F(NodePluginsTest, AntiAffinityHoldsBothWays) {
  AddZones();
  Pod loner = Labelled("loner", "loner");
  loner.anti_affinity = {Term("web")};
  AddOn("a2", loner);
  EXPECT_EQ(Place(Labelled("web", "web")), "b1");
  loner.name = "second";
  loner.shape.selectors = {Selector::Equal({{"zone", "b"}})};
  EXPECT_THAT(Place(loner), HasSubstr("anti-affinity on zone"));
}

TEST_F(NodePluginsTest, SpreadKeepsZonesLevel) {
  AddZones();
  std::vector<std::string> nodes;
  for (const char* name : {"p", "q", "r", "s"}) {
    Pod pod = Labelled(name, "web");
    pod.spread = {{"zone", Selector::Equal({{"app", "web"}})}};
    nodes.push_back(Place(pod));
  }
  EXPECT_THAT(nodes, testing::ElementsAre("a1", "b1", "a1", "b1"));
}

TEST_F(NodePluginsTest, PackingKeepsWholeNodesAndAcceleratorsFree) {
  const Resources machine{{kCpu, 64'000}, {kMemory, 512}, {kGpu, 8}};
  Add(MakeNode("a-whole", machine));
  Add(MakeNode("b-used", machine));
  Add(MakeNode("c-plain", {{kCpu, 64'000}, {kMemory, 512}}));
  AddOn("b-used", MakePod("resident", {{kGpu, 3}}));
  EXPECT_EQ(Place(MakePod("gpu", {{kCpu, 4000}, {kGpu, 2}})), "b-used");
  EXPECT_EQ(Place(MakePod("cpu", {{kCpu, 4000}})), "c-plain");

  Pod choosy = MakePod("choosy", {{kGpu, 1}});
  choosy.shape.preferences = {{1, Selector::Equal({{"host", "a-whole"}})}};
  EXPECT_EQ(Place(choosy), "a-whole");
}

}  // namespace
}  // namespace berth::engine
