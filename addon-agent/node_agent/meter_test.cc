#include "addon-agent/node_agent/meter.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "addon-agent/node_agent/authorship.h"
#include "base/yaml.h"

namespace berth::addon_agent {
namespace {

using engine::Compute;
using testing::ElementsAre;
using testing::HasSubstr;

Json Yaml(const std::string& text) { return ParseYaml(text).value(); }

MeterSettings SettingsOf(const std::string& applications, const std::string& policy = "{}") {
  return MeterSettings::From(Yaml("metricCollectPolicy: " + policy),
                             Yaml("hostApplications: " + applications), SloConfig::Decode({}), {});
}

Compute AmountsOf(const Json& usage) {
  Status problem;
  return api::DecodeCompute(usage["resources"], problem);
}

struct Layout {
  bool unified;
  const char* pod;
  const char* best_effort;
};

// A machine made of files, sampled every ten seconds.
class MeterOn : public testing::TestWithParam<Layout> {
 protected:
  MeterOn() {
    if (GetParam().unified) Write("/cgroup.controllers", "");
    meter_.emplace(Host(root_, root_));
  }
  ~MeterOn() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }

  // Each cgroup also has 100 bytes of active, and 1000 of inactive, page cache.
  void SetCgroup(const std::string& path, int64_t cpu_seconds, int64_t memory) const {
    const bool unified = GetParam().unified;
    if (unified) {
      Write(path + "/cpu.stat",
            fmt::format("usage_usec {}\nuser_usec 1\n", cpu_seconds * 1'000'000));
    } else {
      Write("/cpuacct" + path + "/cpuacct.usage", fmt::format("{}\n", cpu_seconds * 1'000'000'000));
    }
    Write(
        (unified ? "" : "/memory") + path + "/memory.stat",
        fmt::format("{0}{1}inactive_anon {2}\n{1}active_anon 2\n{1}inactive_file 1000\n"
                    "{1}active_file 100\n{1}unevictable 1\n",
                    unified ? "anon 7\n" : "active_anon 7\n", unified ? "" : "total_", memory - 3));
  }

  Json Sample(int64_t machine_cpu_seconds) {
    const int64_t fifth = machine_cpu_seconds * sysconf(_SC_CLK_TCK) / 5;
    Write("/stat", fmt::format("cpu  {0} {0} {0} {1} {1} {0} {0} {1} {1} 0\ncpu0 1 1 1\n", fifth,
                               fifth * 3));
    Write("/meminfo",
          "MemTotal: 100 kB\nMemFree:  50 kB\nMemAvailable:  90 kB\nActive(file): 5 kB\n");
    EXPECT_TRUE(meter_->Sample(now_ += 10s, settings_, pods_, {}).ok());
    return meter_->Report(settings_);
  }

  const std::string root_ = testing::TempDir() + "berth-meter-" + std::to_string(getpid());
  std::optional<Meter> meter_;
  Stopwatch::time_point now_;
  MeterSettings settings_;
  LocalPods pods_{std::make_shared<LocalPod>(LocalPod::Decode(
      Yaml("metadata: {namespace: ns, name: static, uid: mirror, annotations: "
           "{kubernetes.io/config.mirror: a-b}}\nstatus: {phase: Running, qosClass: Burstable}")))};
};

INSTANTIATE_TEST_SUITE_P(
    , MeterOn,
    testing::Values(Layout{false, "/kubepods/burstable/poda-b", "/kubepods/besteffort"},
                    Layout{true, "/kubepods/poda-b", "/kubepods/besteffort"},
                    Layout{false, "/kubepods.slice/kubepods-poda_b.slice",
                           "/kubepods.slice/kubepods-besteffort.slice"},
                    Layout{true,
                           "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/"
                           "kubelet-kubepods-burstable-poda_b.slice",
                           "/kubepods.slice/kubepods-besteffort.slice"}));

TEST_P(MeterOn, TheSystemIsWhatPodsAndApplicationsLeave) {
  settings_ = SettingsOf(
      "[{name: z, qos: LSR}, {name: yarn, priority: koord-batch, cgroupPath: "
      "{base: KubepodsBesteffort, parentDir: hadoop/, relativePath: /yarn}}]");
  const std::string yarn = std::string(GetParam().best_effort) + "/hadoop/yarn";
  Json status;
  for (const int64_t step : {1, 2}) {
    EXPECT_TRUE(status.IsNull());
    SetCgroup(GetParam().pod, 20 * step, 2000);
    SetCgroup(yarn, 50 * step, 3000);
    SetCgroup("/host-latency-sensitive/z", 0, 240);
    status = Sample(100 * step);
  }
  EXPECT_EQ(AmountsOf(status["nodeMetric"]["nodeUsage"]), (Compute{10'000, 10'240}));
  EXPECT_EQ(AmountsOf(status["nodeMetric"]["systemUsage"]), (Compute{3000, 5000}));
  EXPECT_EQ(status["podsMetric"].Dump(),
            Yaml("[{namespace: ns, name: static, priority: koord-prod, qos: LS,"
                 "  podUsage: {resources: {cpu: 2000m, memory: '2000'}}}]")
                .Dump());
  EXPECT_EQ(
      status["hostApplicationMetric"].Dump(),
      Yaml("[{name: yarn, priority: koord-batch, usage: {resources: {cpu: 5000m, memory: '3000'}}},"
           " {name: z, qos: LSR, usage: {resources: {cpu: 0m, memory: '240'}}}]")
          .Dump());
  EXPECT_TRUE(status["nodeMetric"]["aggregatedNodeUsages"].Empty());
}

TEST_P(MeterOn, CountsPageCacheAsAsked) {
  SetCgroup(GetParam().pod, 0, 10);
  Sample(0);
  const Host host(root_, root_);
  EXPECT_EQ(host.ReadCgroup(GetParam().pod, PageCache::kHot)->memory, 110);
  EXPECT_EQ(host.ReadCgroup(GetParam().pod, PageCache::kAll)->memory, 1110);
  EXPECT_EQ(host.ReadMachine(PageCache::kHot)->memory, 15 * 1024);
  EXPECT_EQ(host.ReadMachine(PageCache::kAll)->memory, 50 * 1024);
}

TEST_P(MeterOn, OutlastsACgroupThatComesLateIsRemadeOrIsMalformed) {
  Sample(0);
  EXPECT_THAT(meter_->faults(), ElementsAre("pod ns/static has no cgroup"));
  Json status;
  for (const int64_t cpu_seconds : {500, 510, 0, 10}) {
    SetCgroup(GetParam().pod, cpu_seconds, 10);
    status = Sample(0);
  }
  EXPECT_EQ(AmountsOf(status["podsMetric"].Items()[0]["podUsage"]).cpu, 1000);
  EXPECT_EQ(AmountsOf(status["nodeMetric"]["systemUsage"]).cpu, 0);
  Write(fmt::format("{}{}/memory.stat", GetParam().unified ? "" : "/memory", GetParam().pod), "x");
  EXPECT_TRUE(Sample(0)["podsMetric"].Empty());
  EXPECT_THAT(meter_->faults(), ElementsAre(HasSubstr("has no count for")));
}

TEST(Series, WeighsSamplesByTheirLength) {
  Series series;
  series.Add(50s, {1'000'000, 0}, 100s);
  for (int64_t i = 1; i <= 100; ++i) series.Add(1s, {i, 101 - i}, 100s);
  EXPECT_EQ(series.Length(), 100s);
  EXPECT_EQ(series.Percentile(1h, 95), (Compute{95, 95}));
  EXPECT_EQ(series.Percentile(10s, 50), (Compute{95, 5}));
  series.Add(9s, {0, 11}, 100s);
  EXPECT_EQ(series.Average(10s), (Compute{10, 10}));
  EXPECT_EQ(series.Percentile(10s, 90), (Compute{0, 11}));
}

TEST(MeterSettings, LeavesOutWhatIsWrongAndSaysWhy) {
  const MeterSettings settings = SettingsOf(
      "[{name: a, cgroupPath: {relativePath: x/../../etc}}, {name: b, cgroupPath: {}},"
      " {name: c, priority: prod}, {name: d, cgroupath: {}}, {name: fine}]",
      "{reportIntervalSeconds: 0, aggregateDurationSeconds: 30, nodeAggregatePolicy: {durations: "
      "[5]}}");
  ASSERT_EQ(settings.applications.size(), 1);
  EXPECT_EQ(settings.applications[0].path, "/fine");
  EXPECT_EQ(settings.report_interval, 1min);
  EXPECT_EQ(settings.window, 30s);
  EXPECT_THAT(
      settings.faults,
      ElementsAre(HasSubstr("reportIntervalSeconds"), HasSubstr("durations"), HasSubstr("\"..\""),
                  HasSubstr("names no cgroup"), HasSubstr("koord-prod"), HasSubstr("cgroupPath")));
}

TEST(MeterSettings, TheNodesOwnObjectsOutrankTheConfigMap) {
  const SloConfig config = SloConfig::Decode(
      {{"data",
        {{"colocation-config",
          "{metricReportIntervalSeconds: 5, metricAggregateDurationSeconds: 7}"},
         {"host-application-config", "{applications: [{name: a}, {name: b}]}"}}}});
  const MeterSettings settings =
      MeterSettings::From(Yaml("metricCollectPolicy: {reportIntervalSeconds: 9}"),
                          Yaml("hostApplications: [{name: b, qos: BE}]"), config, {});
  EXPECT_EQ(settings.report_interval, 9s);
  EXPECT_EQ(settings.window, 7s);
  ASSERT_EQ(settings.applications.size(), 2);
  EXPECT_EQ(settings.applications[1].path, "/host-best-effort/b");
}

TEST(Authorship, TellsItsOwnWritesFromOthers) {
  const Time start = Time() + 24h;
  Json metric = Yaml("metadata: {labels: {app.kubernetes.io/managed-by: berth}}");
  Authorship authorship;
  const auto taken = [&](Duration written, Duration now) {
    metric.At("status").At("updateTime") = FormatTime(start + written);
    return authorship.IsTaken(metric, 1min, start + now);
  };
  EXPECT_FALSE(taken(0s, 1s));
  authorship.Sending(FormatTime(start + 2s));
  EXPECT_FALSE(taken(0s, 3s));
  EXPECT_FALSE(taken(2s, 4s));
  EXPECT_TRUE(taken(5s, 184s));
  EXPECT_FALSE(taken(5s, 185s));
}

}  // namespace
}  // namespace berth::addon_agent
