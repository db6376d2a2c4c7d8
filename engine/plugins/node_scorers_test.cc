#include <gtest/gtest.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

constexpr const char* kZone = "topology.kubernetes.io/zone";

// Every scorer of nodeorder is off but the one named.
Scene Only(const std::string& scorer) {
  std::string weights;
  for (const std::string name :
       {"leastrequested", "mostrequested", "balancedresource", "nodeaffinity", "podaffinity",
        "tainttoleration", "imagelocality", "podtopologyspread", "selectorspread"}) {
    weights += fmt::format("{}.weight: {}, ", name, int{name == scorer});
  }
  return Scene(Conf("allocate, backfill", "{name: nodeorder, arguments: {" + weights + "}}"));
}

std::string Place(Scene& scene, const Pod& pod) {
  scene.Add(pod);
  return scene.Run()[pod.name];
}

Pod Web(const std::string& name) {
  Pod pod = MakePod(name, {});
  pod.labels["app"] = "web";
  return pod;
}

// Three web pods on a0, and one on b0.
void AddZonesWithWebPods(Scene& scene) {
  for (const std::string name : {"a0", "a1", "b0"})
    scene.Add(MakeNode(name, {}, {{kZone, name.substr(0, 1)}, {"kubernetes.io/hostname", name}}));
  for (const char* name : {"p", "q", "r"}) scene.AddOn("a0", Web(name));
  scene.AddOn("b0", Web("s"));
}

TEST(NodeOrder, ScoresByWhatIsRequested) {
  for (const auto& [scorer, expected] : StringMap{{"leastrequested", "c-empty"},
                                                  {"mostrequested", "b-full"},
                                                  {"balancedresource", "d-even"}}) {
    Scene scene = Only(scorer);
    for (const auto& [name, cpu, memory] :
         {std::tuple{"a-some", 30, 0}, {"b-full", 70, 60}, {"c-empty", 0, 0}, {"d-even", 0, 20}}) {
      scene.Add(MakeNode(name, {{kCpu, 100}, {kMemory, 100}}));
      scene.AddOn(name, MakePod(name, {{kCpu, cpu}, {kMemory, memory}}));
    }
    EXPECT_EQ(Place(scene, MakePod("new", {{kCpu, 20}})), expected) << scorer;
  }
}

TEST(Binpack, WeighsTheResourcesThatItIsGiven) {
  Scene scene(Conf("allocate",
                   "{name: binpack, arguments: {binpack.resources: nvidia.com/gpu, "
                   "binpack.resources.nvidia.com/gpu: 9}}"));
  for (const char* name : {"cpu", "gpu"}) scene.Add(MakeNode(name, {{kCpu, 10}, {kGpu, 10}}));
  scene.AddOn("cpu", MakePod("a", {{kCpu, 8}}));
  scene.AddOn("gpu", MakePod("b", {{kGpu, 2}}));
  EXPECT_EQ(Place(scene, MakePod("new", {{kCpu, 1}, {kGpu, 1}})), "gpu");
}

TEST(NodeOrder, PrefersANodeThatHasTheImage) {
  Scene scene = Only("imagelocality");
  scene.Add(MakeNode("a", {}));
  Node warm = MakeNode("b", {});
  warm.images = {{7, 900 << 20}};
  scene.Add(warm);
  Pod pod = Web("new");
  pod.images = {7};
  EXPECT_EQ(Place(scene, pod), "b");
}

TEST(NodeOrder, FollowsPreferredAffinityBothWays) {
  Scene scene = Only("podaffinity");
  AddZonesWithWebPods(scene);
  Pod shy = MakePod("shy", {});
  shy.preferred_neighbours = {{kZone, Selector::Equal({{"app", "web"}}), {"ns"}, std::nullopt, -5},
                              {kZone, Selector::Equal({{"app", "db"}}), {"ns"}, std::nullopt, 5}};
  EXPECT_EQ(Place(scene, shy), "b0");
  Pod db = MakePod("db", {});
  db.labels["app"] = "db";
  EXPECT_EQ(Place(scene, db), "b0");
}

TEST(NodeOrder, SpreadsByConstraintOrElseByService) {
  Scene scene = Only("podtopologyspread");
  AddZonesWithWebPods(scene);
  Pod explicit_pod = Web("explicit");
  explicit_pod.preferred_spread = {{kZone, Selector::Equal({{"app", "web"}})}};
  EXPECT_EQ(Place(scene, explicit_pod), "b0");
  EXPECT_EQ(Place(scene, Web("alone")), "a0");
  scene.Set("ns/web", Service{{Selector::Equal({{"app", "web"}})}});
  EXPECT_EQ(Place(scene, Web("served")), "a1");
}

template <class Owner>
std::string SpreadUnder(const char* kind) {
  Scene scene = Only("selectorspread");
  AddZonesWithWebPods(scene);
  scene.Set("ns/web", Owner{{Selector::Equal({{"app", "web"}})}});
  Pod pod = Web("new");
  pod.controller = {kind, "web"};
  return Place(scene, pod);
}

TEST(SelectorSpread, ZonesCountForMoreThanNodesUnderEveryKindOfOwner) {
  EXPECT_EQ(SpreadUnder<Service>(""), "b0");
  EXPECT_EQ(SpreadUnder<ReplicationController>("ReplicationController"), "b0");
  EXPECT_EQ(SpreadUnder<ReplicaSet>("ReplicaSet"), "b0");
  EXPECT_EQ(SpreadUnder<StatefulSet>("StatefulSet"), "b0");
  EXPECT_EQ(SpreadUnder<StatefulSet>("ReplicaSet"), "a0");
}

}  // namespace
}  // namespace berth::engine
