#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "engine/batch/scene_test.h"
#include "engine/packing/card_worth.h"

namespace berth::engine {
namespace {

constexpr const char* kCards = "volcano.sh/gpu-number";
constexpr const char* kCardMemory = "volcano.sh/gpu-memory";
constexpr const char* kIndex = "volcano.sh/gpu-index";

Node Shared(const std::string& name, int64_t cards, int64_t cpu = 1000) {
  return MakeNode(name, {{kCpu, cpu}, {kCards, cards}, {kCardMemory, cards * 100}});
}

// Pods that come and go without being placed.
void Teach(Scene& scene, const Resources& requests, size_t count = 64) {
  for (size_t i = 0; i < count; ++i) {
    scene.Add(MakePod("lesson", requests));
    scene.RemovePod("lesson");
  }
}

void Occupy(Scene& scene, const std::string& node, int card, int64_t memory) {
  Pod pod = MakePod(fmt::format("on-{}-{}", node, card), {{kCardMemory, memory}});
  pod.annotations[kIndex] = std::to_string(card);
  scene.AddOn(node, pod);
}

TEST(CardWorth, FollowsWhatStillFits) {
  const CardWorth worth({{47, 10}, {81, 10}}, 100);
  EXPECT_EQ(worth(100, 100), 1);
  EXPECT_NEAR(worth(85, 100), 1, 0.05);
  EXPECT_NEAR(worth(53, 100), 0.5, 0.05);
  EXPECT_NEAR(worth(40, 100), 0, 0.05);
}

RC_GTEST_PROP(CardWorth, RisesFromNoneToOneForAnyMix, ()) {
  std::mt19937_64 random(*rc::gen::arbitrary<uint32_t>());
  const auto up_to = [&](int64_t most) {
    return 1 + static_cast<int64_t>(random() % most >> random() % 12);
  };
  const int64_t size = up_to(INT64_MAX >> random() % 60);
  std::map<int64_t, double> demand;
  for (int64_t sizes = up_to(40); sizes > 0; --sizes)
    demand[up_to(size)] = static_cast<double>(up_to(8000));
  const CardWorth worth(demand, size);
  double before = 0;
  for (int64_t tenths = 0; tenths <= 10; ++tenths) {
    const double present = worth(size / 10 * tenths, size);
    RC_ASSERT(present >= before && present <= 1);
    before = present;
  }
}

TEST(Packing, PicksTheCardWhoseRestTheMixCanUse) {
  // The fuller card is taken only where that costs the common pods no place.
  for (const auto& [common, card] : {std::pair(50, "1"), std::pair(70, "0")}) {
    Scene scene;
    scene.Add(Shared("n", 2));
    Occupy(scene, "n", 0, common == 50 ? 50 : 40);
    Occupy(scene, "n", 1, common == 50 ? 15 : 30);
    Teach(scene, {{kCardMemory, common}});
    scene.Add(MakePod("p", {{kCardMemory, 30}}));
    scene.Settle();
    EXPECT_EQ(scene.annotations["p"][kIndex], card) << common;
  }
}

TEST(Packing, ForgetsAMixThatHasPassed) {
  Scene scene;
  scene.Add(Shared("n", 2));
  Occupy(scene, "n", 0, 50);
  Occupy(scene, "n", 1, 15);
  const auto card_for_30 = [&] {
    scene.Add(MakePod("p", {{kCardMemory, 30}}));
    scene.Settle();
    scene.RemovePod("p");
    return scene.annotations["p"][kIndex];
  };
  Teach(scene, {{kCardMemory, 50}});
  EXPECT_EQ(card_for_30(), "1");
  Teach(scene, {{kCardMemory, 85}}, Mix::kWindow * 3 / 2);
  EXPECT_EQ(card_for_30(), "0");
}

TEST(Packing, LeavesIdleGpusTheCpuOrMemoryThatTheMixNeeds) {
  for (const char* resource : {kCpu, kMemory}) {
    Scene scene;
    scene.Add(MakeNode("a-lean", {{resource, 32}, {kGpu, 2}}));
    scene.Add(MakeNode("b-rich", {{resource, 96}, {kGpu, 4}}));
    Teach(scene, {{resource, 16}, {kGpu, 1}});
    scene.Add(MakePod("no-gpu", {{resource, 20}}));
    EXPECT_EQ(scene.Settle()["no-gpu"], "b-rich");
  }
}

TEST(Packing, KeepsPairsOfGpusWherePodsTakePairs) {
  Scene scene;
  scene.Add(MakeNode("a-two", {{kGpu, 2}}));
  scene.Add(MakeNode("b-three", {{kGpu, 3}}));
  Teach(scene, {{kGpu, 2}});
  scene.Add(MakePod("one", {{kGpu, 1}}));
  EXPECT_EQ(scene.Settle()["one"], "b-three");
}

// The hub predicts this without having seen the cluster's pods.
RC_GTEST_PROP(Packing, WhetherAGangStartsDoesNotDependOnTheMix, ()) {
  const uint32_t seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint32_t>());
  const auto run = [seed](const Resources& lesson) {
    std::mt19937 random(seed);
    const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
    Scene scene;
    for (const char* name : {"a", "b", "c"}) {
      scene.Add(Shared(name, 2, 8 + below(8)));
      for (const int card : {0, 1}) Occupy(scene, name, card, 1 + below(60));
    }
    Teach(scene, lesson);
    const int64_t size = 4 + below(6);
    const bool mixed = below(3) > 0;
    scene.Add(PodGroup{.ns = "ns", .name = "gang", .min_member = size});
    Resources each;
    for (int64_t i = 0; i < size; ++i) {
      if (i == 0 || mixed) each = {{kCpu, 1 + below(6)}, {kCardMemory, 15 + below(40)}};
      scene.Add(MakePod(std::to_string(i), each, "gang"));
    }
    const StringMap bound = scene.Settle();
    return std::pair(bound.size(), mixed ? bound : StringMap());
  };
  RC_ASSERT(run({{kCpu, 1}, {kCardMemory, 25}}) == run({{kCpu, 9}, {kCardMemory, 60}}));
}

}  // namespace
}  // namespace berth::engine
