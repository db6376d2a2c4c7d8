// Replays arrivals and departures on twelve unequal clusters, each with its real scheduler, and
// compares ways of choosing the cluster. $TRACE is a folder of Alibaba's cluster-trace-gpu-v2023.
#include <absl/strings/str_split.h>
#include <benchmark/benchmark.h>

#include <deque>
#include <numeric>
#include <random>

#include "addon-agent/agent/twin_test.h"
#include "api/job_workload.h"
#include "api/workload.h"
#include "base/file.h"
#include "engine/fleet/dispatcher.h"

namespace berth::addon_agent {
namespace {

constexpr const char* kGpu = "nvidia.com/gpu";
constexpr size_t kClusters = 12;
// A few of the trace's pods run for months.
constexpr Duration kLongestRun = 1h;
// Nothing is measured while the fleet fills.
constexpr Duration kWarmUp = kLongestRun;
constexpr Duration kMeasured = 2h;
// Jobs arrive and end only this often.
constexpr Duration kTick = 15s;

enum class Policy : uint8_t { kBerth, kOcmEveryMinute, kOcmFresh };

// Rows, by the names in the header.
Result<std::vector<Json>> ReadTable(const std::string& path) {
  BERTH_ASSIGN(const std::string text, ReadFile(path));
  std::vector<std::string> header;
  std::vector<Json> rows;
  for (const absl::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    if (header.empty()) {
      header = cells;
      continue;
    }
    Json& row = rows.emplace_back();
    for (size_t i = 0; i < std::min(header.size(), cells.size()); ++i) row.At(header[i]) = cells[i];
  }
  return rows;
}

Json RoomOf(const Json& row, const char* gpus) {
  return {{"cpu", row["cpu_milli"].Text() + "m"},
          {"memory", row["memory_mib"].Text() + "Mi"},
          {kGpu, row[gpus]}};
}

struct Job {
  Json objects;
  std::shared_ptr<const engine::Workload> workload;
  int64_t gpus = 0;
  Duration runs{};
  Time arrives;
  std::optional<Time> started;
  size_t cluster = 0;
};

class Replay {
 public:
  Replay(Policy policy, uint32_t seed) : policy_(policy), random_(seed), twins_(kClusters) {}

  // Cluster n gets n shares of the nodes.
  void DealNodes(std::vector<Json> nodes) {
    std::ranges::shuffle(nodes, random_);
    std::vector<size_t> shares;
    for (size_t cluster = 0; cluster < kClusters; ++cluster)
      shares.insert(shares.end(), cluster + 1, cluster);
    for (size_t i = 0; i < nodes.size(); ++i) {
      Json room = RoomOf(nodes[i], "gpu");
      room.At("pods") = 110;
      twins_[shares[i % shares.size()]].Apply(NodeObject(nodes[i]["sn"].Text(), room));
      capacity_ += nodes[i]["gpu"].Integer().value_or(0);
    }
    for (size_t cluster = 0; cluster < kClusters; ++cluster)
      table_.SetCluster(NameOf(cluster),
                        std::make_shared<engine::Cluster>(engine::Cluster{NameOf(cluster)}));
    Hear();
  }

  // Poisson arrivals of the trace's GPU pods, a fifth of them as gangs of 2 to 32. OCM's scores
  // cannot see a shared card, so a share counts as a whole one.
  void DrawJobs(std::vector<Json> pods, double load) {
    std::erase_if(pods, [](const Json& pod) {
      return pod["num_gpu"].Text() == "0" || pod["scheduled_time"].Empty();
    });
    const double demand = load * static_cast<double>(capacity_ * ((kWarmUp + kMeasured) / 1s));
    std::uniform_int_distribution<int64_t> moment(0, (kWarmUp + kMeasured) / kTick - 1);
    for (double drawn = 0; drawn < demand;) {
      const Json& pod = pods[random_() % pods.size()];
      const int64_t size = random_() % 5 == 0 ? 2 << random_() % 5 : 1;
      const std::chrono::seconds ran(*pod["deletion_time"].Integer() -
                                     *pod["scheduled_time"].Integer());
      Job job{.gpus = size * *pod["num_gpu"].Integer(),
              .runs = std::clamp<Duration>(ran / kTick * kTick, kTick, kLongestRun),
              .arrives = kStart + kTick * moment(random_)};
      Json member = PodWithLimits(RoomOf(pod, "num_gpu"));
      const std::string name = std::to_string(jobs_.size());
      member.At("metadata").At("labels").At(api::kClaimLabel) = name;
      job.objects =
          GangObjects(name, {{"minMember", size}}, std::vector(size, member), job.arrives);
      job.workload = api::DeriveWorkload(job.objects, "ns").value();
      if (!CouldEverHold(kClusters - 1, job)) continue;
      drawn += static_cast<double>(job.gpus * (job.runs / 1s));
      arrivals_.emplace(job.arrives, jobs_.size());
      jobs_.push_back(std::move(job));
    }
  }

  // Until every job has started.
  void Run(benchmark::UserCounters& counters) {
    double gpu_seconds = 0;
    for (; started_ < jobs_.size(); now_ += kTick) {
      Depart();
      if (policy_ == Policy::kOcmEveryMinute && (now_ - kStart) % 1min == 0s) ScoreAsOcm();
      while (!arrivals_.empty() && arrivals_.begin()->first <= now_)
        Arrive(arrivals_.extract(arrivals_.begin()).mapped());
      if (policy_ == Policy::kBerth) Dispatch();
      Settle();
      if (IsMeasured(now_)) gpu_seconds += static_cast<double>(allocated_ * (kTick / 1s));
    }
    std::vector<double> waits;
    for (const Job& job : jobs_) {
      if (IsMeasured(job.arrives))
        waits.push_back(static_cast<double>((*job.started - job.arrives) / 1s));
    }
    std::ranges::sort(waits);
    const auto count = static_cast<double>(waits.size());
    counters["jobs"] = count;
    counters["misdirected"] = misdirected_;
    counters["mean_wait_s"] = std::accumulate(waits.begin(), waits.end(), 0.) / count;
    counters["p99_wait_s"] = waits[waits.size() * 99 / 100];
    counters["allocated_%"] = 100 * gpu_seconds / static_cast<double>(capacity_ * (kMeasured / 1s));
  }

 private:
  static constexpr Time kStart = Time() + 24h;

  static std::string NameOf(size_t cluster) { return {static_cast<char>('a' + cluster)}; }
  static bool IsMeasured(Time time) {
    return time >= kStart + kWarmUp && time < kStart + kWarmUp + kMeasured;
  }

  bool CouldEverHold(size_t cluster, const Job& job) const {
    const engine::ClusterReport& report = *dispatcher_.room().ReportOf(NameOf(cluster));
    return engine::EstimateSeats(report, report.nodes.lasting_free(), *job.workload).enough;
  }

  void Hear() {
    for (size_t cluster = 0; cluster < kClusters; ++cluster)
      dispatcher_.Report(NameOf(cluster), &twins_[cluster].Report(now_));
  }

  void Schedule(size_t cluster) {
    for (const engine::PodPointer& pod : twins_[cluster].Schedule(now_)) {
      const size_t index = std::stoul(pod->group);
      Job& job = jobs_[index];
      if (std::exchange(job.started, now_)) continue;
      ++started_;
      allocated_ += job.gpus;
      departures_.emplace(now_ + job.runs, index);
    }
  }

  void Depart() {
    std::set<size_t> eased;
    while (!departures_.empty() && departures_.begin()->first <= now_) {
      const size_t index = departures_.extract(departures_.begin()).mapped();
      const Job& job = jobs_[index];
      for (const Json& object : job.objects.Items()) twins_[job.cluster].Delete(object);
      dispatcher_.Remove(std::to_string(index));
      allocated_ -= job.gpus;
      eased.insert(job.cluster);
    }
    for (const size_t cluster : eased) Schedule(cluster);
  }

  void Arrive(size_t index) {
    const Job& job = jobs_[index];
    if (policy_ == Policy::kBerth) {
      const std::string id = std::to_string(index);
      dispatcher_.Enter(id, {"ns", "ns/" + id, id, job.workload, {.count = 1}, job.arrives}, {});
      return;
    }
    if (policy_ == Policy::kOcmFresh) {
      Settle();
      ScoreAsOcm();
    }
    // Kinder than OCM, which would also choose a cluster that is too small ever to hold the job.
    std::optional<size_t> best;
    for (size_t cluster = 0; cluster < kClusters; ++cluster) {
      if ((!best || scores_[cluster] > scores_[*best]) && CouldEverHold(cluster, job))
        best = cluster;
    }
    Send(index, best.value());
  }

  // gpuClusterAvailable plus gpuNodeAvailable, by the formula of OCM's addon.
  void ScoreAsOcm() {
    const auto score = [](int64_t free) { return std::min<int64_t>(10 * free - 100, 100); };
    for (size_t cluster = 0; cluster < kClusters; ++cluster) {
      const std::vector<int64_t>& free =
          twins_[cluster].scheduler().state().nodes().column(kGpu).free;
      scores_[cluster] =
          score(std::reduce(free.begin(), free.end())) + score(std::ranges::max(free));
    }
  }

  void Dispatch() {
    const auto decide = [this](const std::string& /*ns*/, const engine::ClusterRequest& request) {
      return engine::Decide(table_, {{"global", {}}}, request);
    };
    for (bool again = true; again;) {
      Settle();
      Hear();
      const engine::Dispatcher::Passed passed = dispatcher_.Pass(decide, now_);
      again = passed.next <= now_;
      for (const std::string& id : passed.changed) {
        const engine::Bookings& bookings = dispatcher_.AwardOf(id)->bookings;
        if (!bookings.empty() && sent_.insert(id).second)
          Send(std::stoul(id), bookings.begin()->first[0] - 'a');
      }
    }
  }

  void Send(size_t index, size_t cluster) {
    Job& job = jobs_[index];
    job.cluster = cluster;
    for (Json& object : job.objects.Items()) {
      object.At("metadata").At("creationTimestamp") = FormatMicroTime(now_);
      twins_[cluster].Apply(object);
    }
    unsettled_[cluster].push_back(index);
    // Jobs reach a cluster one after the other. That matters only where they were promised room.
    if (policy_ == Policy::kBerth) Schedule(cluster);
  }

  // Runs the schedulers that have been sent jobs.
  void Settle() {
    const auto sent = std::exchange(unsettled_, {});
    for (const auto& [cluster, indices] : sent) Schedule(cluster);
    for (const auto& [cluster, indices] : sent) {
      for (const size_t index : indices) {
        const Job& job = jobs_[index];
        misdirected_ += !job.started && IsMeasured(job.arrives) && CouldStartElsewhere(job);
      }
    }
  }

  bool CouldStartElsewhere(const Job& job) {
    // Those with the shortest lines first, since they are the quickest to try.
    std::multimap<int64_t, size_t> others;
    for (size_t cluster = 0; cluster < kClusters; ++cluster) {
      engine::ClusterState& state = twins_[cluster].scheduler().state();
      const std::vector<int64_t>& free = state.nodes().column(kGpu).free;
      if (cluster != job.cluster && std::reduce(free.begin(), free.end()) >= job.gpus)
        others.emplace(state.UsageOf(engine::kDefaultQueue).pending[engine::kPods], cluster);
    }
    for (const auto& [waiting, cluster] : others) {
      const std::string name = NameOf(cluster);
      judge_.SetReport(name, &twins_[cluster].Report(now_));
      if (judge_.Estimate(name, *job.workload, now_).value().enough &&
          judge_.Try(name, *job.workload, {}, now_).starts())
        return true;
    }
    return false;
  }

  const Policy policy_;
  std::mt19937 random_;
  Time now_ = kStart;
  std::deque<Twin> twins_;
  engine::ClusterTable table_;
  engine::Dispatcher dispatcher_;
  engine::FleetRoom judge_;
  std::array<int64_t, kClusters> scores_{};

  std::vector<Job> jobs_;
  std::multimap<Time, size_t> arrivals_;
  std::multimap<Time, size_t> departures_;
  std::set<std::string> sent_;
  std::map<size_t, std::vector<size_t>> unsettled_;  // Jobs by cluster.
  size_t started_ = 0;
  int64_t capacity_ = 0;
  int64_t allocated_ = 0;
  int misdirected_ = 0;
};

void ReplayTrace(benchmark::State& state, Policy policy) {
  const char* folder = std::getenv("TRACE");  // NOLINT(concurrency-mt-unsafe): there is one thread.
  if (!folder) return state.SkipWithError("TRACE names no folder");
  const auto nodes = ReadTable(std::string(folder) + "/openb_node_list_gpu_node.csv");
  const auto pods = ReadTable(std::string(folder) + "/openb_pod_list_default.csv");
  if (!nodes.ok() || !pods.ok())
    return state.SkipWithError(Message((nodes.ok() ? pods : nodes).status()).c_str());
  while (state.KeepRunning()) {
    Replay replay(policy, state.range(1));
    replay.DealNodes(*nodes);
    replay.DrawJobs(*pods, static_cast<double>(state.range(0)) / 100);
    replay.Run(state.counters);
  }
}

void AtEachLoad(benchmark::internal::Benchmark* runs) {
  runs->ArgNames({"load", "seed"})
      ->ArgsProduct({{90}, {1, 2, 3}})
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}
BENCHMARK_CAPTURE(ReplayTrace, berth, Policy::kBerth)->Apply(AtEachLoad);
BENCHMARK_CAPTURE(ReplayTrace, ocm_every_minute, Policy::kOcmEveryMinute)->Apply(AtEachLoad);
BENCHMARK_CAPTURE(ReplayTrace, ocm_fresh, Policy::kOcmFresh)->Apply(AtEachLoad);

}  // namespace
}  // namespace berth::addon_agent
