#include "engine/fleet/dispatcher.h"

#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

using testing::HasSubstr;

class DispatcherTest : public testing::Test {
 protected:
  // Each node has eight GPUs, of which these are free.
  void AddCluster(const std::string& name, const std::vector<int64_t>& free) {
    table.SetCluster(name, std::make_shared<Cluster>(Cluster{name}));
    for (size_t i = 0; i < free.size(); ++i) {
      reports[name].nodes.SetNode(std::to_string(i), {},
                                  {{.allocatable = {{kGpu, 8}, {kPods, 110}}}, {kGpu}});
      SetFree(name, i, free[i]);
    }
  }

  void SetFree(const std::string& cluster, size_t node, int64_t free) {
    ClusterReport& report = reports[cluster];
    report.easings += report.nodes.SetLoad(std::to_string(node), {{{kGpu, 8 - free}}});
    Hear(cluster);
  }

  void Hear(const std::string& cluster) {
    ClusterReport& report = reports[cluster];
    report.easings += !report.FreshAt(now);
    report.complete = true;
    report.heard = now;
    ++report.version;
    dispatcher->Report(cluster, &report);
  }

  void Wait(Duration duration) {
    now += duration;
    for (auto& [name, report] : reports) Hear(name);
    Pass();
  }

  static std::shared_ptr<const Workload> GangOf(int64_t size, int64_t gpus, int64_t priority = 0) {
    Pod pod = MakePod("", {{kGpu, gpus}});
    pod.priority = priority;
    return std::make_shared<const Workload>(
        Workload{{{{.ns = "ns", .name = "gang", .min_member = size}, {{size, pod}}}}});
  }

  Application& Apply(const std::string& name, int64_t size, int64_t gpus, int64_t priority = 0) {
    Application& application = applications[name] = {
        "ns", "ns/" + name, name, GangOf(size, gpus, priority), {.count = 1}, now += 1ms};
    dispatcher->Enter(name, application, {});
    return application;
  }

  void Pass() {
    const auto decide = [this](const std::string& /*ns*/, const ClusterRequest& request) {
      return Decide(table, {{"all", {}}}, request);
    };
    while (dispatcher->Pass(decide, now).next <= now) {
    }
  }

  std::string Where(const std::string& name) {
    Pass();
    const Bookings& bookings = dispatcher->AwardOf(name)->bookings;
    return bookings.empty() ? "" : bookings.begin()->first;
  }

  std::string Why(const std::string& name) { return dispatcher->AwardOf(name)->decision.message; }

  ClusterTable table;
  std::map<std::string, ClusterReport> reports;
  std::map<std::string, Application> applications;
  std::unique_ptr<Dispatcher> dispatcher = std::make_unique<Dispatcher>();
  Time now = Time() + 24h;
};

TEST_F(DispatcherTest, AGangPassesOverScatteredRoomAndSaysWhatIsMissing) {
  AddCluster("scattered", {8, 7, 7, 7, 7});
  AddCluster("whole", {8, 8});
  Apply("first", 2, 8);
  Apply("second", 2, 8);
  EXPECT_EQ(Where("first"), "whole");
  EXPECT_EQ(Where("second"), "");
  EXPECT_THAT(Why("second"), HasSubstr("2 without room for the workload; first in line for "
                                       "scattered: PodGroup gang lacks room for 1 more pod"));
  SetFree("scattered", 3, 8);
  EXPECT_EQ(Where("second"), "scattered");
}

TEST_F(DispatcherTest, TheSnuggestRoomIsTakenUnlessThePlacementRanks) {
  AddCluster("a-roomy", {8, 8});
  AddCluster("b-snug", {8, 2});
  Apply("small", 1, 2);
  EXPECT_EQ(Where("small"), "b-snug");
  table.CountDecision("a-roomy", 1);
  SetFree("a-roomy", 0, 1);
  Application& balanced = Apply("balanced", 1, 1);
  balanced.placement.prioritizers = {{Prioritizer::Kind::kBalance}};
  dispatcher->Enter("balanced", balanced, {});
  EXPECT_EQ(Where("balanced"), "b-snug");
}

TEST_F(DispatcherTest, AFitThatDependsOnWhereOthersLandComesLast) {
  AddCluster("a-tight", {8, 1});
  AddCluster("b-roomy", {8, 8, 8});
  Apply("small", 1, 1);
  Apply("whole", 1, 8);
  EXPECT_EQ(Where("small"), "a-tight");
  EXPECT_EQ(Where("whole"), "b-roomy");
}

TEST_F(DispatcherTest, RoomIsCountedOnceWhilePodsArrive) {
  AddCluster("c", {8, 8, 8});
  Apply("gang", 2, 8);
  ASSERT_EQ(Where("gang"), "c");
  const auto one_more_fits_and_no_two = [this] {
    Hear("c");
    Apply("one", 1, 8);
    Apply("two", 1, 8);
    const bool right = Where("one") == "c" && Where("two").empty();
    for (const char* name : {"one", "two"}) dispatcher->Remove(name);
    return right;
  };
  EXPECT_TRUE(one_more_fits_and_no_two()) << "none yet";
  reports["c"].waiting["ns/gang"] = {"ns/gang", GangOf(2, 8)};
  EXPECT_TRUE(one_more_fits_and_no_two()) << "waiting";
  for (const int64_t bound : {1, 2}) {
    reports["c"].waiting.clear();
    reports["c"].claimed["ns/gang"] = {.bound = {{{{kGpu, 8}, {kPods, 1}}, bound}}};
    SetFree("c", bound, 0);
    EXPECT_TRUE(one_more_fits_and_no_two()) << bound << " bound";
  }
  reports["c"].claimed.clear();
  for (const size_t node : {1, 2}) SetFree("c", node, 8);
  Apply("all", 3, 8);
  EXPECT_EQ(Where("all"), "c") << "a reservation does not come back when its pods have gone";
}

TEST_F(DispatcherTest, PodsThatWaitInAClusterCountAgainstIt) {
  AddCluster("c", {8});
  reports["c"].waiting["ns/local"] = {"", GangOf(1, 6)};
  Apply("large", 1, 3);
  Apply("small", 1, 2);
  EXPECT_EQ(Where("large"), "");
  EXPECT_EQ(Where("small"), "c");
}

TEST_F(DispatcherTest, ReservationsOutlastARestart) {
  AddCluster("c", {8});
  Apply("older", 2, 8);
  Apply("holder", 1, 8);
  ASSERT_EQ(Where("holder"), "c");
  const Bookings stored = dispatcher->AwardOf("holder")->bookings;
  dispatcher = std::make_unique<Dispatcher>();
  dispatcher->Enter("holder", applications["holder"], stored);
  Apply("urgent", 1, 8, 100);
  EXPECT_EQ(Where("holder"), "c") << "before any report";
  Hear("c");
  EXPECT_EQ(Where("urgent"), "");
  EXPECT_EQ(dispatcher->AwardOf("holder")->bookings, stored);
}

TEST_F(DispatcherTest, UnusedRoomIsGivenUpButAStartedDecisionStays) {
  AddCluster("c", {8, 8});
  for (const char* name : {"idle", "running", "next"}) Apply(name, 1, 8);
  ASSERT_EQ(Where("next"), "");
  reports["c"].claimed["ns/running"] = {.bound = {{{}, 1}}};
  SetFree("c", 0, 0);
  Wait(299s);
  EXPECT_EQ(Where("next"), "");
  Wait(2s);
  EXPECT_EQ(Where("next"), "c");
  EXPECT_EQ(Where("idle"), "");
  table.SetCluster(
      "c", std::make_shared<Cluster>(Cluster{.name = "c", .taints = {{"t", "", "NoSelect"}}}));
  dispatcher->ClusterChanged("c");
  EXPECT_EQ(Where("running"), "c");
  EXPECT_EQ(Where("next"), "");
}

TEST_F(DispatcherTest, AStaleInventoryKeepsItsWorkAndTakesNoMore) {
  AddCluster("c", {8, 8});
  Apply("kept", 1, 8);
  ASSERT_EQ(Where("kept"), "c");
  now += 1h;
  Apply("new", 1, 8);
  EXPECT_EQ(Where("kept"), "c");
  EXPECT_EQ(Where("new"), "");
  EXPECT_EQ(Why("new"), "0/1 clusters fit: 1 with no fresh inventory");
  Hear("c");
  EXPECT_EQ(Where("new"), "c");
}

TEST_F(DispatcherTest, PriorityComesBeforeAge) {
  AddCluster("c", {0, 0, 0});
  Apply("old", 1, 8);
  Apply("young", 1, 8);
  Apply("urgent", 1, 8, 5);
  Pass();
  SetFree("c", 0, 8);
  EXPECT_EQ(Where("urgent") + Where("old") + Where("young"), "c");
  EXPECT_EQ(Where("urgent"), "c");
  SetFree("c", 1, 8);
  EXPECT_EQ(Where("old"), "c");
  EXPECT_EQ(Where("young"), "");
}

TEST_F(DispatcherTest, ALargeGangIsNotStarvedButOneThatCannotFitHoldsNothing) {
  AddCluster("c", {8, 0});
  Apply("never", 3, 8, 100);
  Apply("large", 2, 8);
  Apply("early", 1, 8);
  EXPECT_EQ(Where("early"), "c");
  Apply("lower", 1, 1, -1);
  dispatcher->Remove("early");
  EXPECT_EQ(Where("lower"), "");
  Wait(6min);
  Apply("late", 1, 1);
  EXPECT_EQ(Where("late"), "");
  EXPECT_THAT(Why("late"), HasSubstr("held for a workload ahead"));
  SetFree("c", 1, 8);
  EXPECT_EQ(Where("large"), "c");
}

TEST_F(DispatcherTest, AWorkloadWaitsWhereItsQueueIsAndBlocksNoOtherQueue) {
  for (const char* name : {"a", "b", "c", "d"}) AddCluster(name, {7, 7});
  AddCluster("z", {0, 4});
  for (const char* queue : {"full", "research"}) {
    reports["z"].queues.Set(queue, std::make_shared<Queue>(Queue{.capability = {{kGpu, 16}}}));
    Application& application = Apply(queue, 2, 8);
    Workload queued = *application.workload;
    queued.gangs[0].group.queue = queue;
    application.workload = std::make_shared<Workload>(queued);
    dispatcher->Enter(queue, application, {});
  }
  reports["z"].queue_use["full"] = {{{kGpu, 12}}};
  for (int reviews = 0; reviews < 3; ++reviews) Wait(2s);
  EXPECT_THAT(Why("full"), HasSubstr("first in line for z: queue full is short"));
  EXPECT_THAT(Why("research"), HasSubstr("first in line for z: PodGroup gang lacks room"));
}

TEST_F(DispatcherTest, ANewWorkloadIsPlacedAfreshOnceTheOldPodsHaveGone) {
  AddCluster("a", {0});
  AddCluster("b", {8, 8});
  reports["a"].claimed["ns/p"] = {.bound = {{{}, 1}}};
  Application changed = Apply("p", 2, 8);
  changed.digest = "changed";
  dispatcher->Enter("p", changed, {{"a", {}}});
  EXPECT_EQ(Where("p"), "a");
  reports["a"].claimed.clear();
  SetFree("a", 0, 8);
  EXPECT_EQ(Where("p"), "b");
  dispatcher->Freeze("p");
  Apply("other", 2, 8);
  EXPECT_EQ(Where("other"), "");
}

TEST_F(DispatcherTest, APinnedWorkloadNeverMoves) {
  AddCluster("a", {8});
  Application& job = Apply("job", 1, 8);
  job.pinned = true;
  dispatcher->Enter("job", job, {});
  ASSERT_EQ(Where("job"), "a");
  AddCluster("b", {8});
  SetFree("a", 0, 0);
  Wait(1h);
  table.SetCluster("a", nullptr);
  dispatcher->ClusterChanged("a");
  EXPECT_EQ(Where("job"), "a");
  EXPECT_EQ(dispatcher->AwardOf("job")->bookings.size(), 1);
}

TEST_F(DispatcherTest, ALongBurstFillsEveryClusterExactly) {
  AddCluster("a", std::vector<int64_t>(20, 5));
  AddCluster("b", std::vector<int64_t>(10, 3));
  for (int i = 0; i < 150; ++i) Apply(std::to_string(i), 1, 1);
  std::map<std::string, int> tally;
  for (int i = 0; i < 150; ++i) ++tally[Where(std::to_string(i))];
  EXPECT_EQ(tally, (std::map<std::string, int>{{"", 20}, {"a", 100}, {"b", 30}}));
  EXPECT_NE(Where("129"), "");
}

}  // namespace
}  // namespace berth::engine
