#include "hub/registry/availability.h"

#include <gtest/gtest.h>

#include "api/ocm_names.h"

namespace berth::hub {
namespace {

TEST(Availability, StandsAfterARestartUntilFiveLeasesOfSilence) {
  const Json cluster{{"spec", {{"hubAcceptsClient", true}, {"leaseDurationSeconds", 10}}}};
  EXPECT_FALSE(JudgeAvailability(cluster, std::nullopt, 49s).has_value());
  EXPECT_EQ(JudgeAvailability(cluster, std::nullopt, 50s).value().status, std::nullopt);
  EXPECT_EQ(JudgeAvailability(cluster, "", 49s).value().status, true);
  EXPECT_EQ(JudgeAvailability(cluster, "etcd is down", 0s).value().status, false);
}

TEST(Availability, ItsTaintsReplaceEachOtherAndSpareTheRest) {
  Json cluster;
  cluster.At("spec").At("taints").Push({{"key", "own"}, {"effect", "NoSelect"}});
  const auto after = [&](std::optional<bool> available, Duration at) {
    cluster.At("status").At("conditions") =
        api::WithConditions(cluster, {{api::kClusterAvailable, available}}, Time(at));
    cluster.At("spec").At("taints") = TaintsFor(cluster, Time(at));
    std::map<std::string, Duration> added;
    for (const Json& taint : cluster["spec"]["taints"].Items()) {
      added[taint["key"].Text()] = ParseTime(taint["timeAdded"].Text()).value().time_since_epoch();
    }
    return added;
  };
  using Added = std::map<std::string, Duration>;
  EXPECT_EQ(after(std::nullopt, 1s), (Added{{"own", 1s}, {api::kUnreachableTaint, 1s}}));
  EXPECT_EQ(after(false, 2s), (Added{{"own", 1s}, {api::kUnavailableTaint, 2s}}));
  EXPECT_EQ(after(false, 3s), (Added{{"own", 1s}, {api::kUnavailableTaint, 2s}}));
  EXPECT_EQ(after(true, 4s), (Added{{"own", 1s}}));
}

}  // namespace
}  // namespace berth::hub
