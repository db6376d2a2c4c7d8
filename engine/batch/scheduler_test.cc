#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class SchedulerTest : public testing::Test, public Scene {
 protected:
  SchedulerTest() : Scene(Conf("enqueue, allocate, backfill", "")) {}
  using Scene::Run;
};

TEST_F(SchedulerTest, AGangStartsWholeOrNotAtAllAndBlocksNobody) {
  Add(MakeNode("n", {{kGpu, 4}}));
  AddGang("big", 5, 5, {{kGpu, 1}});
  AddGang("small", 2, 2, {{kGpu, 2}});
  EXPECT_EQ(Run(), (StringMap{{"small0", "n"}, {"small1", "n"}}));
  EXPECT_EQ(waits["big4"].message,
            "PodGroup big lacks room for 1 more pod. 0/1 nodes fit: 1 short of nvidia.com/gpu "
            "(wants 1, at most 0 free)");
  EXPECT_THAT(waits["big0"].message, HasSubstr("For big4, 0/1 nodes fit"));

  Add(MakeNode("m", {{kGpu, 5}}));
  EXPECT_EQ(Run().size(), 5U);
}

TEST_F(SchedulerTest, AGangWaitsForItsGroupAndItsMembers) {
  Add(MakeNode("n", {}));
  Add(MakePod("a", {}, "g"));
  EXPECT_THAT(Run(), IsEmpty());
  EXPECT_EQ(waits["a"].message, "PodGroup g does not exist");

  Add(PodGroup{.ns = "ns", .name = "g", .min_member = 2});
  Pod gated = MakePod("b", {}, "g");
  gated.gated = true;
  Add(gated);
  EXPECT_THAT(Run(), IsEmpty());
  EXPECT_EQ(waits["a"].cause, Wait::Cause::kGangIncomplete);

  Add(MakePod("b", {}, "g"));
  EXPECT_EQ(Run().size(), 2U);
}

TEST_F(SchedulerTest, SparePodsLeaveRoomForARoleThatIsShort) {
  Add(MakeNode("n", {{kGpu, 2}}));
  Add(PodGroup{.ns = "ns", .name = "g", .min_member = 2, .role_minima = {{"chief", 1}}});
  for (const char* name : {"a", "b", "z"}) {
    Pod pod = MakePod(name, {{kGpu, 1}}, "g");
    pod.role = name[0] == 'z' ? "chief" : "worker";
    Add(pod);
  }
  EXPECT_EQ(Run(), (StringMap{{"a", "n"}, {"z", "n"}}));
}

TEST_F(SchedulerTest, AMixedGangIsTriedInSeveralOrders) {
  Add(MakeNode("n", {{kGpu, 4}}));
  AddGang("g", 2, 2, {{kGpu, 1}});
  Add(MakePod("whole", {{kGpu, 4}}, "g"));
  EXPECT_EQ(Run(), (StringMap{{"g0", "n"}, {"g1", "n"}}));
}

TEST_F(SchedulerTest, OrderIsHalfBoundThenPriorityThenAge) {
  const auto add = [this](const char* name, int64_t priority, Duration age) {
    Pod pod = MakePod(name, {{kGpu, 1}});
    pod.priority = priority;
    pod.created = now - age;
    Add(pod);
  };
  add("a-new", 0, 1s);
  add("b-old", 0, 9s);
  add("c-urgent", 5, 0s);
  Set("top", PriorityClass{9});
  Add(PodGroup{.ns = "ns", .name = "classed", .priority_class = "top"});
  Add(MakePod("d-classed", {{kGpu, 1}}, "classed"));
  AddGang("half", 2, 2, {{kGpu, 1}});
  AddOn("elsewhere", MakePod("half0", {{kGpu, 1}}, "half"));

  int64_t gpus = 0;
  for (const char* next : {"half1", "d-classed", "c-urgent", "b-old", "a-new"}) {
    Add(MakeNode("n", {{kGpu, ++gpus}}));
    EXPECT_EQ(Run(), (StringMap{{next, "n"}}));
  }
}

TEST_F(SchedulerTest, RoomIsHeldWhileTerminatingAndFreedWhenFinished) {
  Add(MakeNode("n", {{kGpu, 1}}));
  Pod old = MakePod("old", {{kGpu, 1}});
  old.terminating = true;
  AddOn("n", old);
  Add(MakePod("new", {{kGpu, 1}}));
  EXPECT_THAT(Run(), IsEmpty());
  old.phase = Pod::Phase::kSucceeded;
  AddOn("n", old);
  EXPECT_EQ(Run().size(), 1U);
}

TEST_F(SchedulerTest, AnUnconfirmedBindingHoldsItsRoomUntilReleased) {
  Add(MakeNode("n", {{kGpu, 1}}));
  Pod first = MakePod("first", {{kGpu, 1}});
  Add(first);
  EXPECT_EQ(Run().size(), 1U);

  first.labels["edited"] = "yes";
  Add(first);
  Pod second = MakePod("second", {{kGpu, 1}});
  second.priority = 1;
  Add(second);
  EXPECT_THAT(Run(), IsEmpty());
  scheduler.state().Release(first);
  EXPECT_EQ(Run(), (StringMap{{"second", "n"}}));
}

TEST_F(SchedulerTest, AbsurdRequestsLeaveNoTrace) {
  Add(MakeNode("n", {{kCpu, 1000}}));
  for (const char* name : {"a", "b"}) AddOn("n", MakePod(name, {{kCpu, INT64_MAX}}));
  Add(MakePod("modest", {{kCpu, 1000}}));
  RemovePod("a");
  EXPECT_THAT(Run(), IsEmpty());
  RemovePod("b");
  EXPECT_EQ(Run().size(), 1U);
}

TEST_F(SchedulerTest, OtherSchedulersPodsAndUnjudgeablePodsAreNotBound) {
  Add(MakeNode("n", {}));
  Pod foreign = MakePod("foreign", {});
  foreign.scheduler = "default-scheduler";
  Add(foreign);
  Pod odd = MakePod("odd", {});
  odd.obstacle = "it has a claim";
  Add(odd);
  EXPECT_THAT(Run(), IsEmpty());
  EXPECT_EQ(waits.size(), 1U);
  EXPECT_EQ(waits["odd"].message, "it has a claim");
}

TEST_F(SchedulerTest, AnExplanationIsRenewedButNotAtEveryChange) {
  Add(MakePod("p", {{kGpu, 8}}));
  Run();
  Add(MakeNode("n", {{kGpu, 2}}));
  Run();
  EXPECT_EQ(waits["p"].message, "there are no nodes");
  now = scheduler.Cycle(now).revisit.value();
  Run();
  EXPECT_THAT(waits["p"].message, HasSubstr("at most 2 free"));
}

}  // namespace
}  // namespace berth::engine
