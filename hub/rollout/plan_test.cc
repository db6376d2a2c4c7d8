#include "hub/rollout/plan.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/yaml.h"

namespace berth::hub::rollout {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Time kStart = Time() + 1000h;

Strategy StrategyOf(const std::string& yaml) { return ParseStrategy(*ParseYaml(yaml)).value(); }

Strategy Progressive(const std::string& settings) {
  return StrategyOf("{type: Progressive, progressive: {" + settings + "}}");
}

Strategy PerGroup(const std::string& settings) {
  return StrategyOf("{type: ProgressivePerGroup, progressivePerGroup: {" + settings + "}}");
}

// Clusters a, b, c... that are waiting (.), progressing (>), done (+), failed (x) or down (_). A
// space begins the next group, and the groups are named g0, g1...
std::vector<Member> Fleet(const std::string& picture) {
  std::vector<Member> members;
  int64_t group = 0;
  for (const char mark : picture) {
    if (mark == ' ') {
      ++group;
      continue;
    }
    const size_t stage = mark == '_' ? 0 : std::string(".>+x").find(mark);
    members.push_back({std::string(1, static_cast<char>('a' + members.size())), group,
                       fmt::format("g{}", group), mark == '_', static_cast<Stage>(stage), kStart});
  }
  return members;
}

std::vector<std::string> Started(const Strategy& strategy, const std::string& picture,
                                 Duration later = 0s) {
  return MakePlan(strategy, Fleet(picture), kStart + later).start;
}

TEST(Plan, AllStartsEveryoneWhateverFails) {
  EXPECT_THAT(Started({}, ".x _."), ElementsAre("a", "c", "d"));
}

TEST(Plan, ProgressiveFillsItsSlotsInNameOrder) {
  EXPECT_THAT(Started(Progressive("maxConcurrency: 2"), "+>. .."), ElementsAre("c"));
  EXPECT_THAT(Started(Progressive("maxConcurrency: 25%"), "....."), ElementsAre("a", "b"));
}

TEST(Plan, HaltsOnceFailuresExceedTheLimit) {
  const Plan plan = MakePlan(Progressive("maxConcurrency: 3"), Fleet("+x.."), kStart);
  EXPECT_THAT(plan.start, IsEmpty());
  EXPECT_TRUE(plan.Stuck());
  EXPECT_EQ(plan.Describe(),
            "1 of 4 clusters done; failed: b; halted: more than maxFailures (0) clusters failed");
  EXPECT_THAT(Started(Progressive("maxConcurrency: 1, maxFailures: 1"), "+x.."), ElementsAre("c"));
  EXPECT_THAT(Started(Progressive("maxConcurrency: 1, maxFailures: 1"), "..xx"), IsEmpty());
}

TEST(Plan, ADeadlineTurnsProgressIntoFailure) {
  const Strategy strategy = Progressive("maxConcurrency: 2, progressDeadline: 10m");
  const Plan early = MakePlan(strategy, Fleet(">.."), kStart + 9min);
  EXPECT_THAT(early.start, ElementsAre("b"));
  EXPECT_EQ(early.revisit, kStart + 10min);
  const Plan late = MakePlan(strategy, Fleet(">.."), kStart + 10min);
  EXPECT_THAT(late.start, IsEmpty());
  EXPECT_THAT(late.timed_out, ElementsAre("a"));
}

TEST(Plan, ASuccessKeepsItsSlotForMinSuccessTime) {
  const Strategy strategy = Progressive("maxConcurrency: 1, minSuccessTime: 5m");
  const Plan soaking = MakePlan(strategy, Fleet("+."), kStart + 1min);
  EXPECT_THAT(soaking.start, IsEmpty());
  EXPECT_EQ(soaking.revisit, kStart + 5min);
  EXPECT_THAT(Started(strategy, "+.", 5min), ElementsAre("b"));
}

TEST(Plan, GroupsGoOneAtATimeAndCountTheirOwnFailures) {
  EXPECT_THAT(Started(PerGroup(""), "+> .."), IsEmpty());
  EXPECT_THAT(Started(PerGroup("maxFailures: 50%"), "+x x+ .. .."), ElementsAre("e", "f"));
  EXPECT_THAT(Started(PerGroup("maxFailures: 50%"), "xx .."), IsEmpty());
}

TEST(Plan, MandatoryGroupsComeFirstAndTolerateNothing) {
  const std::string settings = "maxFailures: 9, mandatoryDecisionGroups: [{groupName: g1}]";
  for (const Strategy& strategy : {Progressive(settings), PerGroup(settings)}) {
    EXPECT_THAT(Started(strategy, ".. ._"), ElementsAre("c", "d"));
    EXPECT_THAT(Started(strategy, ".. +x"), IsEmpty());
    EXPECT_THAT(Started(strategy, ".. ++"), ElementsAre("a", "b"));
    EXPECT_EQ(MakePlan(strategy, Fleet(".."), kStart).obstacle,
              "the mandatory decision group g1 has no clusters");
  }
}

TEST(Plan, AClusterThatIsDownIsPassedOverUnlessItHasStarted) {
  EXPECT_THAT(Started(Progressive("maxConcurrency: 1"), "_.."), ElementsAre("b"));
  std::vector<Member> members = Fleet("> ..");
  members[0].group_index = Member::kUnselected;
  EXPECT_THAT(MakePlan(Progressive("maxConcurrency: 1"), members, kStart).start, IsEmpty());
  EXPECT_THAT(MakePlan(PerGroup(""), members, kStart).start, IsEmpty());
}

// The fleet after its Placement has dropped the cluster a, which was in this mandatory group.
std::vector<Member> WithoutA(const std::string& picture, std::optional<GroupChoice> group = {}) {
  std::vector<Member> members = Fleet(picture);
  members[0].group_index = Member::kUnselected;
  members[0].last_group = std::move(group);
  return members;
}

TEST(Plan, NoStrategyStartsAClusterThatIsNotSelected) {
  for (const Strategy& strategy : {Strategy(), Progressive(""), PerGroup("")}) {
    const Plan plan = MakePlan(strategy, WithoutA(".."), kStart);
    EXPECT_THAT(plan.start, ElementsAre("b"));
    EXPECT_THAT(plan.away, ElementsAre("a"));
  }
}

TEST(Plan, ACanaryThatIsDroppedHasNotPassed) {
  const GroupChoice canary{"g0", 0};
  for (const std::string group : {"groupName: g0", "groupIndex: 0"}) {
    const std::string settings = "maxFailures: 9, mandatoryDecisionGroups: [{" + group + "}]";
    for (const Strategy& strategy : {Progressive(settings), PerGroup(settings)}) {
      for (const auto& members :
           {WithoutA(">+ .."), WithoutA("x+ .."), WithoutA(".+ ..", canary)}) {
        const Plan plan = MakePlan(strategy, members, kStart);
        EXPECT_THAT(plan.start, IsEmpty());
        EXPECT_EQ(plan.obstacle, "mandatory decision groups wait for the return of a");
      }
      EXPECT_THAT(MakePlan(strategy, WithoutA(".+ .."), kStart).start, ElementsAre("c", "d"));
      EXPECT_THAT(MakePlan(strategy, WithoutA("+ ..", canary), kStart).start,
                  ElementsAre("b", "c"));
    }
  }
}

TEST(Plan, ClustersThatInheritACanarysIndexDoNotAllStartAtOnce) {
  const Strategy strategy =
      Progressive("maxConcurrency: 1, mandatoryDecisionGroups: [{groupIndex: 0}]");
  EXPECT_THAT(MakePlan(strategy, WithoutA("+...", GroupChoice{"canary", 0}), kStart).start,
              ElementsAre("b"));
}

RC_GTEST_PROP(Plan, ABadVersionReachesNoMoreClustersThanTheLimitsAllow, ()) {
  const size_t slots = *rc::gen::inRange(1, 5);
  const size_t tolerated = *rc::gen::inRange(0, 4);
  const size_t size = *rc::gen::inRange(1, 20);
  const bool good = *rc::gen::arbitrary<bool>();
  const Strategy strategy =
      Progressive(fmt::format("maxConcurrency: {}, maxFailures: {}", slots, tolerated));
  std::vector<Member> members = Fleet(std::string(size, '.'));
  Plan plan;
  while ((plan = MakePlan(strategy, members, kStart)).progressing > 0) {
    RC_ASSERT(plan.progressing <= slots);
    for (const std::string& name : plan.start) members[name[0] - 'a'].stage = Stage::kProgressing;
    Member& any = members[*rc::gen::inRange<size_t>(0, size)];
    Member& next = any.stage == Stage::kProgressing
                       ? any
                       : *std::ranges::find(members, Stage::kProgressing, &Member::stage);
    next.stage = good ? Stage::kSucceeded : Stage::kFailed;
  }
  RC_ASSERT(plan.Complete() == good);
  RC_ASSERT(plan.failed.size() <= slots + tolerated);
}

TEST(Strategy, NamesWhatIsWrong) {
  const auto fault = [](const char* yaml) {
    return Message(ParseStrategy(*ParseYaml(yaml)).status());
  };
  EXPECT_THAT(fault("{type: Progressive, progressive: {minSuccessTime: 1d}}"),
              HasSubstr("progressive: minSuccessTime: \"1d\" is not a duration"));
  EXPECT_THAT(fault("{type: Progressive, progressive: {maxConcurrency: -1}}"),
              HasSubstr("maxConcurrency: \"-1\" is neither"));
  EXPECT_THAT(fault("{type: Progressive, progressive: {maxConcurency: 1}}"),
              HasSubstr("the nearest is \"maxConcurrency\""));
  EXPECT_THAT(fault("{all: {maxConcurrency: 1}}"), HasSubstr("maxConcurrency"));
  EXPECT_THAT(fault("{progresive: {maxConcurrency: 1}}"), HasSubstr("progresive"));
  EXPECT_EQ(fault("{progressive: {maxConcurrency: 1}}"),
            "rolloutStrategy.progressive is set, but rolloutStrategy.type is All");
  EXPECT_EQ(fault("{type: All, all: {}, progressive: {maxConcurrency: 1}}"),
            "rolloutStrategy.progressive is set, but rolloutStrategy.type is All");
  EXPECT_EQ(fault("{type: Progressive, all: {minSuccessTime: 5m}}"),
            "rolloutStrategy.all is set, but rolloutStrategy.type is Progressive");
}

TEST(Strategy, AcceptsDefaultsUnderAnotherType) {
  EXPECT_EQ(StrategyOf(R"({type: Progressive, progressive: {maxConcurrency: 2},
      all: {maxFailures: 0, minSuccessTime: '0', progressDeadline: None},
      progressivePerGroup: {minSuccessTime: 0s}})")
                .max_concurrency.amount,
            2);
}

}  // namespace
}  // namespace berth::hub::rollout
