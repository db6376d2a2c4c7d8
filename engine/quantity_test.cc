#include "engine/quantity.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "engine/pod_requests.h"

namespace berth::engine {
namespace {

Quantity Q(const std::string& text) { return *Quantity::Parse(text); }

TEST(Quantity, ReadsEveryNotation) {
  const std::map<std::string, int64_t> thousandths{
      {"0", 0},           {"2", 2000},        {"+2.", 2000},         {".5", 500},
      {"250m", 250},      {"1n", 1},          {"1500u", 2},          {"1k", 1'000'000},
      {"12e-2", 120},     {"1E3", 1'000'000}, {"1.5Ki", 1'536'000},  {"0e99999", 0},
      {"1e-99999999", 1}, {"1E", INT64_MAX},  {"9e99999", INT64_MAX}};
  for (const auto& [text, amount] : thousandths) EXPECT_EQ(Q(text).Thousandths(), amount) << text;
  EXPECT_EQ(Q("1E").Units(), 1'000'000'000'000'000'000);
  EXPECT_EQ(Q("9007199254740993").Units(), 9007199254740993);
  EXPECT_EQ(Q("7.999999999999999999Ei").Units(), INT64_MAX);
  EXPECT_EQ(Q("0.1Gi").Units(), 107374183);
}

TEST(Quantity, RefusesAnythingElse) {
  for (const char* text : {"", ".", "Gi", "-1", "1GB", "1K", "1ki", "1 Gi", "1e", "1.2.3", "1,5"}) {
    EXPECT_FALSE(Quantity::Parse(text).ok()) << text;
  }
}

RC_GTEST_PROP(Quantity, AFormattedAmountReadsBack, (uint32_t number, uint8_t shift)) {
  const int64_t amount = int64_t{number} << shift % 31;
  RC_ASSERT(Q(FormatAmount(kMemory, amount)).Units() == amount);
  RC_ASSERT(Q(FormatAmount(kCpu, amount)).Thousandths() == amount);
}

Quantities Cpu(const char* text) { return {{kCpu, Q(text)}}; }

TEST(PodRequests, TheLargestInitContainerCanSetTheSize) {
  EXPECT_EQ(PodRequests({{{Cpu("6")}, {Cpu("2")}}, {Cpu("1"), Cpu("2")}}),
            (Resources{{kCpu, 6000}, {kPods, 1}}));
}

TEST(PodRequests, ASidecarRunsBesideWhatStartsAfterIt) {
  EXPECT_EQ(PodRequests({{{Cpu("4")}, {Cpu("1"), true}}, {Cpu("1")}})[kCpu], 4000);
  EXPECT_EQ(PodRequests({{{Cpu("1"), true}, {Cpu("4")}}, {Cpu("1")}})[kCpu], 5000);
  EXPECT_EQ(PodRequests({{{Cpu("1"), true}}, {Cpu("2")}})[kCpu], 3000);
}

TEST(PodRequests, ThePodLevelReplacesContainersAndOverheadAdds) {
  EXPECT_EQ(PodRequests({{}, {{{kCpu, Q("1")}, {"a/b", Q("2")}}}, Cpu("4"), Cpu("100m")}),
            (Resources{{"a/b", 2}, {kCpu, 4100}, {kPods, 1}}));
}

TEST(PodRequests, RoundsOnceAfterAdding) {
  const Quantities half{{kMemory, Q("500m")}};
  EXPECT_EQ(PodRequests({{}, {half, half}})[kMemory], 1);
}

}  // namespace
}  // namespace berth::engine
