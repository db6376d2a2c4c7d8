#include <gmock/gmock.h>

#include "engine/batch/fair_division.h"
#include "engine/batch/job_status.h"
#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kActions = "enqueue, allocate, backfill";

TEST(DivideFairly, PassesOnWhatIsNotWanted) {
  EXPECT_THAT(DivideFairly(8, {{3, 0, 8}, {1, 0, 8}}), ElementsAre(6, 2));
  EXPECT_THAT(DivideFairly(100, {{1, 0, 10}, {1, 0, 500}, {2, 0, 500}}), ElementsAre(10, 30, 60));
  EXPECT_THAT(DivideFairly(10, {{1, 7, 9}, {9, 0, 9}}), ElementsAre(7, 3));
  EXPECT_THAT(DivideFairly(INT64_MAX, {{65535, 0, INT64_MAX}}), ElementsAre(INT64_MAX));
}

TEST(Proportion, WeightsDivideWhatIsContended) {
  Scene scene;
  scene.Add(MakeNode("n", {{kGpu, 8}}));
  scene.Set("three", Queue{.weight = 3});
  scene.Set("one", Queue{});
  scene.AddJob({"b", {{kGpu, 1}}, 8, 1, "one"});
  scene.AddJob({"a", {{kGpu, 1}}, 8, 1, "three"});
  scene.Settle();
  EXPECT_EQ(scene.Bound("a"), 6);
  EXPECT_EQ(scene.Bound("b"), 2);
}

TEST(Proportion, SharesLeaveNoRoomIdle) {
  Scene scene;
  scene.Add(MakeNode("n", {{kGpu, 8}}));
  scene.Set("other", Queue{});
  scene.AddJob({"a", {{kGpu, 8}}});
  scene.AddJob({.name = "b", .each = {{kGpu, 8}}, .queue = "other"});
  EXPECT_EQ(scene.Settle().size(), 1U);
}

TEST(Proportion, ACapabilityIsAQuotaAndALackOfNodesIsNot) {
  Scene scene;
  scene.Add(MakeNode("n", {{kCpu, 8000}, {kGpu, 8}}));
  scene.Set("team", Queue{.capability = {{kCpu, INT64_MAX}, {kGpu, 0}}});
  scene.AddJob({.name = "cpu", .each = {{kCpu, 3000}}, .queue = "team"});
  scene.AddJob({.name = "gpu", .each = {{kGpu, 1}}, .queue = "team"});
  scene.AddJob({.name = "huge", .each = {{kCpu, 90'000}}, .queue = "team"});
  scene.AddJob({.name = "lost", .queue = "none"});
  EXPECT_EQ(scene.Settle(), (StringMap{{"cpu0", "n"}}));
  EXPECT_EQ(scene.waits["gpu0"].cause, Wait::Cause::kQuota);
  EXPECT_EQ(scene.waits["gpu0"].message,
            "queue team is short of nvidia.com/gpu (wants 1, 0 free of 0 in its capability)");
  EXPECT_EQ(scene.waits["huge0"].cause, Wait::Cause::kNoRoom);
  EXPECT_EQ(scene.waits["lost0"].message, "queue none does not exist");

  scene.Set("team", Queue{});
  EXPECT_EQ(scene.Settle(), (StringMap{{"gpu0", "n"}}));
}

TEST(Proportion, AGangStartsWithThePodsThatItsQuotaAllows) {
  Scene scene;
  scene.Add(MakeNode("n", {{kCpu, 99}}));
  scene.Set(kDefaultQueue, Queue{.capability = {{kCpu, 4}}});
  scene.AddJob({"g", {{kCpu, 2}}, 2});
  scene.Add(MakePod("big", {{kCpu, 8}}, "g"));
  EXPECT_EQ(scene.Settle(), (StringMap{{"g0", "n"}, {"g1", "n"}}));
}

TEST(Enqueue, ACompletedGroupHoldsNothingOnceItsPodsAreGone) {
  Scene scene;
  scene.Add(MakeNode("n", {{kCpu, 4}}));
  scene.Set(kDefaultQueue, Queue{.capability = {{kCpu, 4}}});
  scene.Add(PodGroup{.ns = "ns",
                     .name = "done",
                     .min_resources = {{kCpu, 4}},
                     .admitted = true,
                     .completed = true});
  scene.AddJob({.name = "next", .each = {{kCpu, 4}}, .min_resources = {{kCpu, 4}}});
  EXPECT_EQ(scene.Settle().size(), 1U);
}

TEST(Holds, NoneForAJobThatAServiceOrItsSizeKeepsOutForGood) {
  Scene scene;
  scene.Add(MakeNode("n", {{kCpu, 8}}));
  scene.Set(kDefaultQueue, Queue{.capability = {{kCpu, 12}}});
  Pod dns = MakePod("dns", {{kCpu, 1}});
  dns.scheduler = "default-scheduler";
  dns.controller = {"ReplicaSet", "dns"};
  scene.AddOn("n", dns);
  scene.AddJob({.name = "whole", .each = {{kCpu, 8}}, .priority = 9});
  Pod sociable = MakePod("sociable", {{kCpu, 12}});
  sociable.priority = 9;
  sociable.affinity = {{"host", {}, {"ns"}}};
  scene.Add(sociable);
  scene.AddJob({"small", {{kCpu, 1}}});
  EXPECT_EQ(scene.Settle(), (StringMap{{"small0", "n"}}));
}

TEST(Proportion, AGuaranteeIsKeptFromOthers) {
  Scene scene;
  scene.Add(MakeNode("n", {{kGpu, 8}}));
  scene.Set("idle", Queue{.guarantee = {{kGpu, 3}}});
  scene.AddJob({"greedy", {{kGpu, 1}}, 8, 1});
  EXPECT_EQ(scene.Settle().size(), 5U);
}

TEST(Enqueue, JobsThatFitNoNodeHoldNoQuota) {
  Scene scene;
  for (const char* name : {"a", "b", "c"}) scene.Add(MakeNode(name, {{kCpu, 8}}));
  scene.Set("team", Queue{.capability = {{kCpu, 20}}});
  for (const auto& [name, cpu] : {std::pair{"wide", 9}, {"broad", 9}, {"normal", 4}}) {
    scene.AddJob(
        {.name = name, .each = {{kCpu, cpu}}, .queue = "team", .min_resources = {{kCpu, cpu}}});
  }
  EXPECT_EQ(scene.Settle(), (StringMap{{"normal0", "a"}}));
}

TEST(Enqueue, GroupsWithoutPodsAreAdmittedUpToTheOvercommit) {
  Scene scene(
      Conf(kActions, "{name: sla}, {name: overcommit, arguments: {overcommit-factor: 1.5}}"));
  scene.Add(MakeNode("n", {{kGpu, 8}}));
  const auto phase = [&](const char* name) {
    return StatusOf(*scene.scheduler.state().FindJob(name)).phase;
  };
  for (const char* name : {"a", "b", "c"})
    scene.AddJob({.name = name, .size = 0, .minimum = 1, .min_resources = {{kGpu, 6}}});
  scene.Run();
  EXPECT_EQ(phase("ns/b"), GroupStatus::Phase::kInqueue);
  EXPECT_EQ(phase("ns/c"), GroupStatus::Phase::kPending);
  scene.scheduler.state().SetGroup("ns/a", nullptr);
  scene.Run();
  EXPECT_EQ(phase("ns/c"), GroupStatus::Phase::kInqueue);
}

TEST(Sla, AnOverdueJobGoesFirstAndIsAdmitted) {
  Scene scene(
      "actions: enqueue, allocate\ntiers: [{plugins: [{name: sla}]}, {plugins: [{name: "
      "overcommit}]}]");
  scene.Add(MakeNode("n", {{kGpu, 1}}));
  scene.AddJob({"older", {{kGpu, 1}}});
  scene.AddJob({"urgent", {{kGpu, 1}}});
  scene.Add(PodGroup{.ns = "ns",
                     .name = "urgent",
                     .created = scene.now,
                     .annotations = {{"volcano.sh/sla-waiting-time", "1m"}},
                     .min_resources = {{kGpu, 9}}});
  scene.now += 1min;
  EXPECT_EQ(scene.Settle(), (StringMap{{"urgent0", "n"}}));
}

TEST(Capacity, LeavesBorrowUpToEveryAncestorsLimit) {
  Scene scene(Conf(kActions, "{name: capacity, enableHierarchy: true}"));
  scene.Add(MakeNode("n", {{kGpu, 16}}));
  scene.Set("lab", Queue{.capability = {{kGpu, 6}}});
  scene.Set("vision", Queue{.parent = "lab", .deserved = {{kGpu, 2}}});
  scene.Set("speech", Queue{.parent = "lab", .deserved = {{kGpu, 1}}});
  scene.Set("loop", Queue{.parent = "loop"});
  scene.AddJob({"a", {{kGpu, 1}}, 9, 1, "vision"});
  scene.AddJob({"b", {{kGpu, 1}}, 1, 1, "speech"});
  scene.AddJob({.name = "inner", .queue = "lab"});
  scene.AddJob({.name = "cyclic", .queue = "loop"});
  scene.Settle();
  EXPECT_EQ(scene.Bound("a"), 5);
  EXPECT_EQ(scene.Bound("b"), 1);
  EXPECT_THAT(scene.waits["a8"].message, HasSubstr("queue lab is short"));
  EXPECT_THAT(scene.waits["inner0"].message, HasSubstr("only leaves"));
  EXPECT_THAT(scene.waits["cyclic0"].message, HasSubstr("its own ancestor"));
  EXPECT_EQ(QueueStatuses(scene.scheduler.state(), scene.scheduler.profile().quota)["lab"]
                .allocated[kGpu],
            6);
}

TEST(Drf, EqualisesDominantShares) {
  Scene scene(Conf(kActions, "{name: drf}"));
  scene.Add(MakeNode("n", {{kCpu, 9}, {kMemory, 18}}));
  scene.AddJob({"a", {{kCpu, 1}, {kMemory, 4}}, 9, 1});
  scene.AddJob({"b", {{kCpu, 3}, {kMemory, 1}}, 9, 1});
  scene.Settle();
  EXPECT_EQ(scene.Bound("a"), 3);
  EXPECT_EQ(scene.Bound("b"), 2);
}

TEST(Drf, AHierarchyWeighsEachLevel) {
  Scene scene(Conf(kActions, "{name: drf, enableHierarchy: true}"));
  scene.Add(MakeNode("n", {{kGpu, 12}}));
  scene.Set("dev", Queue{.hierarchy = {{"root", 1}, {"eng", 2}, {"dev", 1}}});
  scene.Set("prod", Queue{.hierarchy = {{"root", 1}, {"eng", 2}, {"prod", 3}}});
  scene.Set("sci", Queue{.hierarchy = {{"root", 1}, {"sci", 1}}});
  for (const char* queue : {"dev", "prod", "sci"}) scene.AddJob({queue, {{kGpu, 1}}, 12, 1, queue});
  scene.Settle();
  EXPECT_THAT((std::array{scene.Bound("dev"), scene.Bound("prod"), scene.Bound("sci")}),
              ElementsAre(2, 6, 4));
}

// Small jobs keep arriving while the pods that are in a large job's way end one by one.
bool LargeJobStarts(Scene& scene, int64_t priority, Duration waited) {
  scene.AddJob({.name = "old", .each = {{kGpu, 1}}, .size = 4, .minimum = 1, .node = "n"});
  scene.AddJob({.name = "large", .each = {{kGpu, 4}}, .priority = priority});
  scene.Settle();
  scene.now += waited;
  for (const char* index : {"0", "1", "2", "3"}) {
    scene.AddJob({std::string("late") + index, {{kGpu, 1}}});
    scene.RemovePod(std::string("old") + index);
    scene.Settle();
  }
  return scene.Bound("large") == 1;
}

TEST(Holds, AtOnceAgainstLowerPriorityAndAfterAWaitAgainstEqual) {
  for (const bool by_quota : {false, true}) {
    const auto starts = [&](int64_t priority, Duration waited, const std::string& more = "") {
      Scene scene(Conf(kActions, "{name: proportion}") + more);
      scene.Add(MakeNode("n", {{kGpu, by_quota ? 99 : 4}}));
      if (by_quota) scene.Set(kDefaultQueue, Queue{.capability = {{kGpu, 4}}});
      return LargeJobStarts(scene, priority, waited);
    };
    EXPECT_TRUE(starts(1, 0s));
    EXPECT_FALSE(starts(0, 299s));
    EXPECT_TRUE(starts(0, 300s));
    EXPECT_TRUE(
        starts(0, 10s, "\nconfigurations: [{name: allocate, arguments: {holdAfter: 10s}}]"));
  }
}

TEST(Holds, StandFromTheFirstCycleWhateverTheOrderOfJobs) {
  Scene scene("actions: allocate\ntiers: []");
  scene.Add(MakeNode("n", {{kGpu, 2}}));
  scene.AddJob({.name = "running", .each = {{kGpu, 1}}, .node = "n"});
  scene.AddJob({"older", {{kGpu, 1}}});
  scene.AddJob({.name = "urgent", .each = {{kGpu, 2}}, .priority = 9});
  EXPECT_TRUE(scene.Settle().empty());
}

TEST(Holds, CoverOnlyWhatTheJobNeedsAndNothingForOneThatCanNeverFit) {
  Scene scene(Conf(kActions, ""));
  for (const char* name : {"near", "far"}) scene.Add(MakeNode(name, {{kCpu, 9}, {kGpu, 4}}));
  scene.AddJob({.name = "one", .each = {{kGpu, 1}}, .node = "near"});
  scene.AddJob({.name = "three", .each = {{kGpu, 3}}, .node = "far"});
  scene.AddJob({.name = "never", .each = {{kGpu, 5}}, .priority = 9});
  scene.AddJob({.name = "large", .each = {{kGpu, 4}}, .priority = 5});
  scene.AddJob({"gpu", {{kGpu, 1}}, 2, 1});
  scene.AddJob({"cpu", {{kCpu, 9}}, 2});
  EXPECT_EQ(scene.Settle(), (StringMap{{"cpu0", "far"}, {"cpu1", "near"}, {"gpu0", "far"}}));
  EXPECT_THAT(scene.waits["gpu1"].message, HasSubstr("1 held for jobs that are ahead of it"));
  scene.RemovePod("large0");
  EXPECT_EQ(scene.Settle(), (StringMap{{"gpu1", "near"}}));
}

}  // namespace
}  // namespace berth::engine
