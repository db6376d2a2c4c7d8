#include "addon-agent/agent/agent.h"

#include <list>

#include "addon-agent/agent/destination.h"
#include "addon-agent/agent/room_tracker.h"
#include "addon-agent/metrics/metrics_controller.h"
#include "api/inventory.h"
#include "base/file.h"
#include "base/log.h"
#include "kube/event_feed.h"

namespace berth::addon_agent {
namespace {

constexpr auto kHeartbeatPeriod = 10s;
// Gathers a burst of events into one update.
constexpr auto kPauseAfterUpdate = 20ms;

// Exports the free accelerators by model. A model's series goes with its last node.
class ModelGauges {
 public:
  explicit ModelGauges(Monitor& monitor)
      : family_(monitor.Gauges("berth_agent_free_accelerators",
                               "Whole GPUs and TPUs that are free.")) {}

  void Update(const engine::NodeSurvey& nodes) {
    std::map<std::string, double> free;
    nodes.live().ForEach([&](engine::Slot slot) {
      const engine::NodeKind& kind = *nodes.rows()[slot].kind;
      if (kind.gpus.empty() && kind.tpus.empty()) return;
      const engine::FreeRoom room = nodes.RoomAt(slot);
      free[kind.model] += static_cast<double>(engine::SaturatingAdd(room.gpus, room.tpus));
    });
    std::erase_if(gauges_, [&](const auto& entry) {
      if (free.contains(entry.first)) return false;
      family_.Remove(entry.second);
      return true;
    });
    for (const auto& [model, count] : free)
      (gauges_[model] = &family_.Add({{"model", model}}))->Set(count);
  }

 private:
  prometheus::Family<prometheus::Gauge>& family_;
  std::map<std::string, prometheus::Gauge*> gauges_;
};

Result<engine::SchedulerSetup> ReadSetup(const AgentOptions& options) {
  BERTH_ASSIGN(std::string text,
               options.scheduler_conf.empty() ? "{}" : ReadFile(options.scheduler_conf));
  return Within(
      options.scheduler_conf,
      engine::SchedulerSetup::Of(std::move(text), engine::ResourcesOf(options.accelerators)));
}

engine::PodPointer PodOf(const std::shared_ptr<const Observation>& seen) {
  return seen ? std::static_pointer_cast<const engine::Pod>(seen->decoded) : nullptr;
}

// The agent under one configuration of the scheduler.
class Reporter {
 public:
  Reporter(kube::Client& client, const AgentOptions& options, engine::SchedulerSetup setup,
           Destination& destination)
      : client_(client),
        options_(options),
        setup_(std::move(setup)),
        destination_(destination),
        tracker_(options.accelerators, setup_, options.scheduler_names),
        metrics_(client, [this](const engine::IdleAmounts& idle) {
          events_.Post([this, idle] { idle_ = idle; });
        }) {
    for (const api::Feed* feed : Observation::Feeds()) {
      auto& informer = informers_.emplace_back(
          client, kube::Subscription{.kind = feed->kind, .optional = feed->optional},
          [feed](const Json& object) { return Observation::Of(*feed, object); });
      events_.Follow(informer, [this](const Observation& seen, const auto& after) {
        tracker_.Observe(after ? seen : Observation{seen.feed, seen.key});
      });
      if (&feed->kind != &api::kPod) continue;
      informer.OnChange([this](const auto& before, const auto& after) {
        metrics_.ReplacePod(PodOf(before), PodOf(after));
      });
    }
  }

  // Returns the next configuration, or none once `stop` is requested.
  std::optional<engine::SchedulerSetup> Run(Monitor& monitor, ModelGauges& gauges,
                                            const std::stop_token& stop) {
    std::vector<kube::InformerBase*> all;
    for (auto& informer : informers_) all.push_back(&informer);
    const kube::RunningInformers running(all);
    if (!running.AwaitSync(stop)) return std::nullopt;
    metrics_.Start(stop);
    monitor.ready = true;

    int failures = 0;
    for (auto due = Stopwatch::now(); !stop.stop_requested();) {
      events_.Drain(stop, std::chrono::ceil<Duration>(due - Stopwatch::now()));
      const bool heartbeat = Stopwatch::now() >= due;
      Status status;
      if (heartbeat) {
        // As the scheduler does, it keeps the last good configuration.
        auto next = ReadSetup(options_);
        if (next.ok() && next->configuration != setup_.configuration) return *std::move(next);
        // An agent that cannot see its cluster must let its scores expire.
        status = client_.Send({.path = "/livez", .timeout = 5s, .stop = stop}).status();
      }
      if (status.ok()) {
        std::vector<v1::InventoryUpdate> updates =
            tracker_.TakeUpdates(heartbeat || idle_ != idle_sent_);
        if (updates.empty()) continue;
        status = Send(std::move(updates), gauges);
      }
      failures = status.ok() ? 0 : failures + 1;
      if (heartbeat || !status.ok()) due = Stopwatch::now() + (status.ok() ? kHeartbeatPeriod : 0s);
      if (!status.ok()) tracker_.StartOver();
      // One failure is routine: the hub has restarted, or the certificate has been renewed.
      if (failures > 1) log::Warn("reporting the inventory: {}", Message(status));
      Sleep(stop, status.ok() ? kPauseAfterUpdate : Backoff(failures, 50ms, 5s));
    }
    return std::nullopt;
  }

 private:
  Status Send(std::vector<v1::InventoryUpdate> updates, ModelGauges& gauges) {
    idle_sent_ = idle_;
    for (v1::InventoryUpdate& update : updates) {
      update.mutable_measured_scores()->insert(idle_.begin(), idle_.end());
      BERTH_TRY(sent_.Apply(update, Now()));
    }
    gauges.Update(sent_.report().nodes);
    for (const v1::InventoryUpdate& update : updates) BERTH_TRY(destination_.Send(update));
    return {};
  }

  kube::Client& client_;
  const AgentOptions& options_;
  const engine::SchedulerSetup setup_;
  Destination& destination_;
  RoomTracker tracker_;
  api::Inventory sent_;
  engine::IdleAmounts idle_;
  engine::IdleAmounts idle_sent_;
  kube::EventFeed events_;
  MetricsController metrics_;
  std::list<kube::Informer<Observation>> informers_;
};

}  // namespace

Status RunAgent(kube::Client& client, const AgentOptions& options, Monitor& monitor,
                const std::stop_token& stop) {
  const std::unique_ptr<Destination> destination =
      options.hub_api ? ToScoreObject(*options.hub_api, options.cluster)
                      : ToBerthHub(client, options.cluster, options.hub, stop);
  ModelGauges gauges(monitor);
  BERTH_ASSIGN(std::optional<engine::SchedulerSetup> setup, ReadSetup(options));
  while (setup)
    setup = Reporter(client, options, *std::move(setup), *destination).Run(monitor, gauges, stop);
  return {};
}

}  // namespace berth::addon_agent
