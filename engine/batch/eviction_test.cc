#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kReclaiming = "actions: enqueue, allocate, reclaim, backfill";

JobSpec Running(const std::string& name, const std::string& node, int64_t gpus, int size,
                int minimum, int64_t priority = 0) {
  return {name, {{kGpu, gpus}}, size, minimum, kDefaultQueue, priority, node};
}

JobSpec Urgent(int64_t gpus, int size = 1) {
  return {"urgent", {{kGpu, gpus}}, size, size, kDefaultQueue, 9};
}

TEST(Preempt, EvictsNothingUnlessTheWholeGangThenStarts) {
  Scene scene;
  for (const char* node : {"a", "b"}) scene.Add(MakeNode(node, {{kGpu, 4}}));
  scene.AddJob(Running("low", "a", 4, 1, 1));
  scene.AddJob(Running("peer", "b", 1, 1, 1, 9));
  scene.AddJob(Urgent(4, 2));
  scene.Settle();
  EXPECT_THAT(scene.evicted, IsEmpty());

  scene.RemovePod("peer0");
  EXPECT_THAT(scene.Settle(), SizeIs(2));
  EXPECT_THAT(scene.evicted, ElementsAre("low0"));
}

TEST(Preempt, TakesTheLeastImportantAndThenTheFewest) {
  Scene scene;
  for (const char* node : {"a", "b", "c"}) scene.Add(MakeNode(node, {{kGpu, 4}}));
  scene.AddJob(Running("many", "a", 1, 4, 1));
  scene.AddJob(Running("medium", "b", 4, 1, 1, 5));
  scene.AddJob(Running("pair", "c", 2, 2, 1));
  scene.AddJob(Urgent(4));
  EXPECT_EQ(scene.Settle(), (StringMap{{"urgent0", "c"}}));
  EXPECT_THAT(scene.evicted, ElementsAre("pair0", "pair1"));
}

TEST(Preempt, CountsWholeGangsAndGoesByWhatIsShort) {
  Scene scene;
  scene.Add(MakeNode("n", {{kCpu, 99}, {kMemory, 24}}));
  scene.AddJob({.name = "lone", .each = {{kMemory, 8}}, .node = "n"});
  scene.AddJob(
      {.name = "crumbs", .each = {{kCpu, 9}, {kMemory, 2}}, .size = 4, .minimum = 1, .node = "n"});
  scene.AddJob({.name = "gang", .each = {{kCpu, 9}, {kMemory, 4}}, .size = 2, .node = "n"});
  scene.AddJob({.name = "urgent", .each = {{kMemory, 8}}, .priority = 9});
  scene.Settle();
  EXPECT_THAT(scene.evicted, ElementsAre("lone0"));
}

TEST(Preempt, SparesAVictimThatALaterOneMakesNeedless) {
  Scene scene;
  scene.Add(MakeNode("n", {{kGpu, 5}}));
  scene.AddJob(Running("small", "n", 1, 1, 1));
  scene.AddJob(Running("big", "n", 4, 1, 1, 1));
  scene.AddJob(Urgent(4));
  scene.Settle();
  EXPECT_THAT(scene.evicted, ElementsAre("big0"));
}

TEST(Preempt, AGangThatWouldFallBelowItsMinimumGoesWhole) {
  for (const bool gang_protects : {false, true}) {
    Scene scene(
        gang_protects
            ? "actions: allocate, preempt\ntiers: [{plugins: [{name: priority}, {name: gang}]}]"
            : "{}");
    scene.Add(MakeNode("n", {{kGpu, 4}}));
    scene.AddJob(Running("low", "n", 1, 4, 3));
    scene.AddJob(Urgent(2));
    scene.Settle();
    EXPECT_THAT(scene.evicted, SizeIs(gang_protects ? 0 : 4));
  }
}

TEST(Preempt, HonoursBudgetsCriticalPodsAndPolicies) {
  const auto victims = [](const std::function<void(Scene&)>& change) {
    Scene scene;
    scene.Add(MakeNode("n", {{kGpu, 2}}));
    scene.AddJob(Running("low", "n", 1, 2, 1));
    scene.AddJob(Urgent(2));
    change(scene);
    scene.Settle();
    return scene.evicted.size();
  };
  const auto budget = [](int64_t allowed) {
    return [allowed](Scene& scene) {
      scene.Set("ns/budget", DisruptionBudget{Selector::Equal({{"job", "low"}}), allowed});
    };
  };
  const auto edit = [](const char* name, const std::function<void(Pod&)>& change) {
    return [name, change](Scene& scene) {
      Pod pod = scene.pods[name];
      change(pod);
      scene.Add(pod);
    };
  };
  EXPECT_EQ(victims(budget(2)), 2U);
  EXPECT_EQ(victims(budget(1)), 0U);
  EXPECT_EQ(victims(edit("low0", [](Pod& pod) { pod.priority_class = "system-node-critical"; })),
            0U);
  EXPECT_EQ(
      victims(edit("low0", [](Pod& pod) { pod.annotations["volcano.sh/preemptable"] = "False"; })),
      0U);
  EXPECT_EQ(victims(edit("urgent0", [](Pod& pod) { pod.never_preempts = true; })), 0U);
}

TEST(Preempt, FreesQuotaAsWellAsRoom) {
  Scene scene;
  scene.Add(MakeNode("n", {{kGpu, 99}}));
  scene.Set(kDefaultQueue, Queue{.capability = {{kGpu, 4}}});
  scene.AddJob(Running("low", "n", 1, 4, 1));
  scene.AddJob(Urgent(2));
  EXPECT_THAT(scene.Settle(), SizeIs(1));
  EXPECT_THAT(scene.evicted, ElementsAre("low2", "low3"));
}

TEST(Preempt, KeepsTheRoomWhileVictimsTerminateAndEvictsNoMore) {
  Scene scene;
  for (const char* node : {"a", "b"}) scene.Add(MakeNode(node, {{kGpu, 2}}));
  scene.AddJob(Running("low", "a", 1, 2, 1));
  scene.AddJob(Running("medium", "b", 2, 1, 1, 1));
  scene.AddJob(Urgent(2));
  EXPECT_THAT(scene.Run(), IsEmpty());
  EXPECT_EQ(scene.waits["urgent0"].nominated_node, "a");

  scene.RemovePod("low0");
  scene.AddJob({"again", {{kGpu, 1}}});
  EXPECT_THAT(scene.Run(), IsEmpty());
  EXPECT_THAT(scene.evicted, ElementsAre("low0", "low1"));
  scene.RemovePod("low1");
  EXPECT_EQ(scene.Run(), (StringMap{{"urgent0", "a"}}));
}

TEST(Preempt, LooksElsewhereWhenAnEvictionIsRefused) {
  Scene scene;
  for (const char* node : {"a", "b"}) {
    scene.Add(MakeNode(node, {{kGpu, 1}}));
    scene.AddJob(Running(node, node, 1, 1, 1));
  }
  scene.AddJob(Urgent(1));
  scene.Run();
  ASSERT_THAT(scene.evicted, ElementsAre("a0"));
  scene.evicted.clear();
  scene.scheduler.state().Spare(scene.pods["a0"], scene.now + 1min);
  EXPECT_EQ(scene.Settle(), (StringMap{{"urgent0", "b"}}));
}

TEST(Preempt, ByDrfOnlyDownToAnEqualShare) {
  Scene scene("actions: allocate, preempt\ntiers: [{plugins: [{name: drf}]}]");
  scene.Add(MakeNode("n", {{kGpu, 4}}));
  scene.AddJob(Running("first", "n", 1, 4, 1));
  scene.AddJob({"second", {{kGpu, 1}}, 4, 1});
  scene.Settle();
  EXPECT_EQ(scene.Bound("first"), 2);
  EXPECT_EQ(scene.Bound("second"), 2);
}

TEST(Reclaim, TakesOnlyWhatIsNeededAndDoesNotSwingBack) {
  Scene scene(kReclaiming);
  scene.Add(MakeNode("n", {{kGpu, 11}}));
  scene.Set("late", Queue{});
  scene.AddJob({"borrower", {{kGpu, 1}}, 11, 1, kDefaultQueue, 9, "n"});
  scene.AddJob({.name = "owner", .each = {{kGpu, 1}}, .queue = "late"});
  EXPECT_EQ(scene.Settle(), (StringMap{{"owner0", "n"}}));
  scene.AddJob({.name = "recreated", .each = {{kGpu, 1}}, .priority = 9});
  EXPECT_THAT(scene.Settle(), IsEmpty());
  EXPECT_THAT(scene.evicted, ElementsAre("borrower10"));
}

TEST(Reclaim, NeedsTheActionAShareAndAReclaimableQueue) {
  const auto victims = [](const char* configuration, int64_t wanted, const Queue& victim) {
    Scene scene(configuration);
    scene.Add(MakeNode("n", {{kGpu, 4}}));
    scene.Set(kDefaultQueue, victim);
    scene.Set("late", Queue{});
    scene.AddJob(Running("borrower", "n", 1, 4, 1));
    scene.AddJob({.name = "owner", .each = {{kGpu, wanted}}, .queue = "late"});
    scene.Settle();
    return scene.evicted.size();
  };
  EXPECT_EQ(victims(kReclaiming, 2, {}), 2U);
  EXPECT_EQ(victims("{}", 2, {}), 0U);
  EXPECT_EQ(victims(kReclaiming, 3, {}), 0U);
  EXPECT_EQ(victims(kReclaiming, 2, {.reclaimable = false}), 0U);
  EXPECT_EQ(victims(kReclaiming, 2, {.guarantee = {{kGpu, 3}}}), 0U);
}

TEST(Reclaim, UnderCapacityTheNearestRelativeGivesFirst) {
  Scene scene(Conf("allocate, reclaim", "{name: capacity, enableHierarchy: true}"));
  scene.Add(MakeNode("n", {{kGpu, 2}}));
  scene.Set("lab", Queue{});
  scene.Set("owner", Queue{.parent = "lab", .deserved = {{kGpu, 1}}});
  scene.Set("sibling", Queue{.parent = "lab"});
  scene.AddJob({"near", {{kGpu, 1}}, 1, 1, "sibling", 5, "n"});
  scene.AddJob(Running("far", "n", 1, 1, 1));
  scene.AddJob({.name = "claimant", .each = {{kGpu, 1}}, .queue = "owner"});
  scene.Settle();
  EXPECT_THAT(scene.evicted, ElementsAre("near0"));
}

}  // namespace
}  // namespace berth::engine
