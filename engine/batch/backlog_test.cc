#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::SizeIs;

// One full node, and a queue in which all but the first waiting job sleep.
struct BacklogTest : testing::Test, Scene {
  BacklogTest() : Scene(WithHolders(1)) {
    Add(MakeNode("n", {{kGpu, 4}}));
    AddJob({.name = "running", .each = {{kGpu, 2}}, .size = 2, .minimum = 1, .node = "n"});
  }

  void AddWaiting(const std::string& names, int64_t gpus, int64_t priority = 0) {
    for (const char name : names)
      AddJob({.name = {name}, .each = {{kGpu, gpus}}, .priority = priority});
  }
};

TEST_F(BacklogTest, SleepersTakeFreedRoomOldestFirstInOneCycle) {
  AddWaiting("zy", 1);
  AddWaiting("x", 2);
  AddWaiting("cba", 1);
  EXPECT_THAT(Settle(), IsEmpty());
  RemovePod("running0");
  RemovePod("running1");
  EXPECT_THAT(Settle(), ElementsAre(Key("x0"), Key("y0"), Key("z0")));
  RemovePod("x0");
  RemovePod("y0");
  EXPECT_THAT(scheduler.Cycle(now).starts, SizeIs(3));
}

TEST_F(BacklogTest, OnlyTheFirstOfTwinsIsTriedAndOnlyIfThereIsRoom) {
  AddWaiting("a", 4);
  AddWaiting("bc", 3);
  AddWaiting("defg", 2);
  Settle();
  scheduler.TakeTouchedGroups();
  RemovePod("running0");
  scheduler.Cycle(now);
  EXPECT_THAT(scheduler.TakeTouchedGroups(), ElementsAre("ns/a", "ns/d", "ns/e", "ns/running"));
}

TEST_F(BacklogTest, TheNextInLineTakesOverTheHold) {
  AddWaiting("ab", 4);
  Settle();
  RemovePod("a0");
  RemovePod("running0");
  Settle();
  AddWaiting("l", 1, /*priority=*/-1);
  EXPECT_THAT(Settle(), IsEmpty());
  RemovePod("running1");
  EXPECT_THAT(Settle(), ElementsAre(Key("b0")));
}

TEST_F(BacklogTest, SleepersEvictOnceTheyCan) {
  for (const char* name : {"running0", "running1"}) {
    pods[name].annotations["volcano.sh/preemptable"] = "false";
    Add(pods[name]);
  }
  AddWaiting("abcde", 1, /*priority=*/5);
  EXPECT_THAT(Settle(), IsEmpty());
  for (const char* name : {"running0", "running1"}) {
    pods[name].annotations.clear();
    Add(pods[name]);
  }
  EXPECT_THAT(Settle(), ElementsAre(Key("a0"), Key("b0"), Key("c0"), Key("d0")));
}

TEST_F(BacklogTest, JobsThatWereTooLargeStartOnANewNode) {
  AddWaiting("abc", 8);
  Settle();
  Add(MakeNode("large", {{kGpu, 16}}));
  EXPECT_THAT(Settle(), ElementsAre(Key("a0"), Key("b0")));
  EXPECT_FALSE(scheduler.state().FindJob("ns/c")->hopeless);
}

TEST_F(BacklogTest, AVictimWhosePriorityRoseIsNoLongerTaken) {
  Add(MakeNode("other", {{kGpu, 8}}));
  AddJob({.name = "safe", .each = {{kGpu, 8}}, .priority = 9, .node = "other"});
  AddWaiting("a", 8, /*priority=*/5);  // Has the running job's pods listed as victims, in vain.
  Set("high", PriorityClass{.value = 9});
  Settle();
  Add(PodGroup{.ns = "ns", .name = "running", .priority_class = "high"});
  AddJob({.name = "lowest", .each = {{kGpu, 9}}, .priority = -1});
  AddWaiting("b", 2, /*priority=*/5);
  EXPECT_THAT(Settle(), IsEmpty());
}

}  // namespace
}  // namespace berth::engine
