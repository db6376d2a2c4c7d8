#include "addon-agent/metrics/measurement.h"

#include <gmock/gmock.h>

namespace berth::addon_agent {
namespace {

using engine::IdleAmounts;
using engine::kCpuIdle;
using engine::kGpuIdle;
using engine::kMemIdle;

constexpr Time kNow = Time() + 24h;
constexpr engine::Compute kCapacity{8000, 64};

Measurement Using(const std::string& cpu, Duration ahead = 0s,
                  const std::vector<std::string>& cards = {}) {
  Json usage{{"resources", {{"cpu", cpu}}}};
  for (const std::string& busy : cards)
    usage.At("devices").Push({{"type", "gpu"}, {"resources", {{"koordinator.sh/gpu-core", busy}}}});
  const Json status{{"updateTime", FormatTime(kNow + ahead)},
                    {"nodeMetric", {{"nodeUsage", usage}}}};
  return Measurement::Decode({{"status", status}}, kNow);
}

IdleAmounts IdleOf(const std::vector<Measurement>& measurements, Time now = kNow) {
  std::vector<MeasuredNode> nodes;
  nodes.reserve(measurements.size());
  for (const Measurement& measurement : measurements) nodes.push_back({kCapacity, measurement});
  return SumIdle(nodes, now);
}

TEST(Idle, SumsOnlyCredibleReports) {
  const std::vector reports{Using("9"), Using("3"), Using("lots"), Using("0", 1h)};
  EXPECT_EQ(IdleOf(reports, kNow + 5min), (IdleAmounts{{kCpuIdle, 5000}, {kMemIdle, 128}}));
  EXPECT_EQ(IdleOf(reports, kNow + 301s), IdleAmounts());
}

TEST(Idle, AddsCardsByTheirIdleShare) {
  EXPECT_EQ(IdleOf({Using("0", 0s, {"50", "50", ""}), Using("0", 0s, {"1", "250"})}).at(kGpuIdle),
            2);
}

TEST(Idle, ScoresWhatIsMeasuredAsIfItWereFree) {
  using Score = engine::ScoreReport::Score;
  EXPECT_EQ(engine::ScoreIdle({{kCpuIdle, 0}, {kGpuIdle, 1}, {"gpuClusterAvailable", 8}}).scores,
            (std::map<std::string, Score>{{kCpuIdle, {-100, 0}}, {kGpuIdle, {1, 1}}}));
}

TEST(Idle, ASlightChangeIsNone) {
  EXPECT_TRUE(NearlyEqual({{kCpuIdle, 100}}, {{kCpuIdle, 102}}));
  EXPECT_FALSE(NearlyEqual({{kCpuIdle, 100}}, {{kCpuIdle, 97}}));
  EXPECT_FALSE(NearlyEqual({{kCpuIdle, 0}}, {}));
}

}  // namespace
}  // namespace berth::addon_agent
