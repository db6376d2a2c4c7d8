#include "engine/fleet/decision.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "engine/fleet/free_room.h"

namespace berth::engine {
namespace {

using Kind = Prioritizer::Kind;
using Names = std::set<std::string>;

class DecisionTest : public testing::Test {
 protected:
  void Add(const Cluster& cluster) {
    table.SetCluster(cluster.name, std::make_shared<Cluster>(cluster));
  }

  void AddWithGpus(const std::string& name, int64_t gpus, Time valid_until = Time::max()) {
    Add({name});
    ScoreReport report = ScoreRoom(std::vector<FreeRoom>{{.gpus = gpus}});
    report.valid_until = valid_until;
    table.SetReport(name, "usage", std::make_shared<ScoreReport>(report));
  }

  Decision Now() { return Decide(table, sets, {placement, incumbents, now}); }

  ClusterTable table;
  std::map<std::string, Selector> sets{{"all", {}}};
  Placement placement{.count = 1,
                      .prioritizers = {{Kind::kAddOn, 1, "usage", "gpuClusterAvailable"}}};
  Names incumbents;
  Time now;
};

TEST_F(DecisionTest, EqualScoresGoToTheLargerAmount) {
  AddWithGpus("a", 1000);
  AddWithGpus("b", 1001);
  const auto& cells = table.Scores("usage", "gpuClusterAvailable");
  ASSERT_EQ(cells[0].score.value, cells[1].score.value);
  EXPECT_EQ(Now().Selected(), Names{"b"});
  placement.prioritizers[0].weight = -1;
  EXPECT_EQ(Now().Selected(), Names{"a"});
}

TEST_F(DecisionTest, AnExpiredScoreLosesToAnyRoom) {
  AddWithGpus("a", 500, now + 1min);
  AddWithGpus("b", 1);
  EXPECT_EQ(Now().Selected(), Names{"a"});
  EXPECT_EQ(Now().valid_until, now + 1min);
  now += 61s;
  EXPECT_EQ(Now().Selected(), Names{"b"});
}

TEST_F(DecisionTest, SteadyKeepsAndBalanceSpreads) {
  AddWithGpus("a", 8);
  AddWithGpus("b", 800);
  incumbents = {"a"};
  table.CountDecision("a", 1);
  placement.prioritizers.push_back({Kind::kSteady});
  EXPECT_EQ(Now().Selected(), Names{"a"});
  placement.prioritizers.push_back({Kind::kBalance});
  EXPECT_EQ(Now().Selected(), Names{"a"});
  table.CountDecision("a", 1);
  EXPECT_EQ(Now().Selected(), Names{"b"});
}

TEST_F(DecisionTest, TaintsByEffectAndTime) {
  placement.count.reset();
  Add({.name = "new-only", .taints = {{"t", "", "NoSelectIfNew"}}});
  Add({.name = "soft", .taints = {{"t", "", "PreferNoSelect"}}});
  Add({.name = "timed", .taints = {{"down", "", "NoSelect", now}}});
  placement.tolerations = {{.key = "down", .lasts = 10s}};
  EXPECT_EQ(Now().Selected(), (Names{"soft", "timed"}));
  now = Now().valid_until;
  incumbents = {"new-only"};
  EXPECT_EQ(Now().Selected(), (Names{"new-only", "soft"}));
}

TEST_F(DecisionTest, SaysWhyItIsNotSatisfied) {
  using Outcome = Decision::Outcome;
  EXPECT_EQ(Now().outcome, Outcome::kSetsEmpty);
  Add({.name = "a", .attributes = {{"platform", "gke"}}});
  Add({"b"});
  placement.count = 2;
  placement.predicates = {{.attributes = {{"platform", Requirement::Operator::kExists}}}};
  EXPECT_EQ(Now().outcome, Outcome::kTooFew);
  EXPECT_EQ(Now().message, "1/2 clusters fit: 1 not matching the selector or affinity");
  placement.cluster_sets = {"other"};
  EXPECT_EQ(Now().outcome, Outcome::kNoIntersection);
  sets.clear();
  EXPECT_EQ(Now().outcome, Outcome::kNoBindings);
}

TEST_F(DecisionTest, GroupsAreCutToSize) {
  for (const char* name : {"d", "c", "b", "a"}) Add({name, {{"name", name}}});
  placement = {.groups = {{"canary", Selector::Equal({{"name", "c"}})}}, .group_size = 30};
  std::vector<std::string> groups;
  for (const DecisionGroup& group : Now().Groups(placement)) {
    groups.push_back(group.name + ":" + Json(group.clusters).Dump());
  }
  EXPECT_THAT(groups, testing::ElementsAre(R"(canary:["c"])", R"(:["a","b"])", R"(:["d"])"));
}

TEST_F(DecisionTest, SortingByScoreComesBeforeCutting) {
  for (const auto& [name, gpus] : {std::pair("a", 1), {"b", 64}, {"c", 8}}) AddWithGpus(name, gpus);
  placement.count.reset();
  placement.sorted_by_score = true;
  placement.group_size = 50;
  EXPECT_EQ(Now().Groups(placement), (std::vector<DecisionGroup>{{"", {"b", "c"}}, {"", {"a"}}}));
  EXPECT_EQ(Now().scores.at("c"), 18);
}

TEST_F(DecisionTest, SpreadEvensOutDomains) {
  for (const char* name : {"a1", "a2", "a3", "a4", "b1"})
    Add({name, {{"region", {name[0]}}}, {{"cloud", name[1] == '4' ? "x" : "y"}}});
  Add({"0-nowhere"});
  placement = {.count = 2, .spread = {{"region"}}};
  EXPECT_EQ(Now().Selected(), (Names{"a1", "b1"}));
  placement.spread.push_back({.key = "cloud", .by_claim = true});
  placement.count = 3;
  EXPECT_EQ(Now().Selected(), (Names{"a1", "a4", "b1"}));

  placement = {.count = 5, .spread = {{"region"}}};
  EXPECT_EQ(Now().Selected(), (Names{"a1", "a2", "a3", "a4", "b1"}));
  placement.spread[0].required = true;
  EXPECT_EQ(Now().Selected(), (Names{"a1", "a2", "b1"}));
  EXPECT_THAT(Now().message, testing::HasSubstr("spreadPolicy allows only 3"));
  placement.spread[0].max_skew = 2;
  EXPECT_EQ(Now().Selected().size(), 4);
}

TEST(ScoreRoom, SpansTheStatedRange) {
  const auto score = [](const FreeRoom& room, const char* name) {
    return ScoreRoom(std::vector{room, room}).scores.at(name).value;
  };
  EXPECT_EQ(score({}, "tpuClusterAvailable"), -100);
  EXPECT_EQ(score({.cpu = 1}, "cpuNodeAvailable"), 1);
  EXPECT_EQ(score({.gpus = 8}, "gpuNodeAvailable"), 18);
  EXPECT_EQ(score({.gpus = 8}, "gpuClusterAvailable"), 24);
  EXPECT_EQ(score({.gpus = 99'999}, "gpuNodeAvailable"), 99);
  EXPECT_EQ(score({.gpus = 100'000}, "gpuNodeAvailable"), 100);
  EXPECT_EQ(score({.memory = int64_t{99'000'000} << 30}, "memNodeAvailable"), 99);
  EXPECT_EQ(score({.memory = INT64_MAX}, "memClusterAvailable"), 100);
}

RC_GTEST_PROP(ScoreRoom, MoreRoomNeverScoresLess, (int64_t a, int64_t b)) {
  const auto score = [](int64_t cpu) {
    return ScoreRoom(std::vector<FreeRoom>{{cpu}}).scores.at("cpuClusterAvailable").value;
  };
  RC_ASSERT(score(std::min(a, b)) <= score(std::max(a, b)));
}

}  // namespace
}  // namespace berth::engine
