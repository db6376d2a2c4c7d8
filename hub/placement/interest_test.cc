#include "hub/placement/interest.h"

#include <gtest/gtest.h>

namespace berth::hub {
namespace {

using engine::Cluster;
using engine::ScoreReport;
using engine::Selector;
using Kind = engine::Prioritizer::Kind;

const Cluster kChosen{"a", {{"set", "gpu"}, {"zone", "east"}}};
const Cluster kUnmatched{"b", {{"set", "gpu"}}};
const Cluster kOutside{"c", {{"zone", "east"}}};

Interest EasternGpus() {
  return {{.predicates = {Selector::Equal({{"zone", "east"}})},
           .prioritizers = {{Kind::kAddOn, 1, "usage", "gpus"}}},
          {{"gpu", Selector::Equal({{"set", "gpu"}})}},
          true};
}

TEST(Interest, MindsOnlyTheClustersThatItConsiders) {
  Interest interest = EasternGpus();
  EXPECT_TRUE(interest.MindsCluster(nullptr, &kChosen));
  EXPECT_TRUE(interest.MindsCluster(&kChosen, &kOutside));
  EXPECT_FALSE(interest.MindsCluster(nullptr, &kOutside));
  EXPECT_FALSE(interest.MindsCluster(&kUnmatched, nullptr));
  interest.satisfied = false;
  EXPECT_TRUE(interest.MindsCluster(&kUnmatched, nullptr));
}

TEST(Interest, MindsAClustersSizeOnlyIfItRanksBySize) {
  Interest interest = EasternGpus();
  Cluster grown = kChosen;
  grown.allocatable["cpu"] = 1;
  EXPECT_FALSE(interest.MindsCluster(&kChosen, &grown));
  interest.placement.prioritizers.push_back({Kind::kAllocatableCpu});
  EXPECT_TRUE(interest.MindsCluster(&kChosen, &grown));
}

TEST(Interest, MindsOnlyTheScoresThatItReads) {
  const Time now;
  const ScoreReport before{{{"gpus", {1}}, {"cpus", {1}}}, now + 1min};
  const auto minds = [&](const ScoreReport& after, const Cluster& cluster = kChosen,
                         const char* resource = "usage", Duration later = 0s) {
    return EasternGpus().MindsScores(cluster, resource, before, after, now + later);
  };
  const ScoreReport changed{{{"gpus", {2}}}, now + 2min};
  const ScoreReport renewed{{{"gpus", {1}}, {"cpus", {50}}}, now + 5min};
  EXPECT_TRUE(minds(changed));
  EXPECT_TRUE(minds({}));
  EXPECT_TRUE(minds({before.scores, now + 1s}));
  EXPECT_TRUE(minds(renewed, kChosen, "usage", 2min)) << "it had expired";
  EXPECT_FALSE(minds(renewed));
  EXPECT_FALSE(minds(changed, kOutside));
  EXPECT_FALSE(minds(changed, kChosen, "other"));
}

}  // namespace
}  // namespace berth::hub
