#include "addon-agent/agent/agent.h"

#include "addon-agent/agent/destination.h"
#include "addon-agent/agent/room_tracker.h"
#include "api/node.h"
#include "api/pod.h"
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

  void Update(const std::map<std::string, v1::NodeRoom>& rooms) {
    std::map<std::string, double> free;
    for (const auto& [name, room] : rooms) {
      const auto count = static_cast<double>(engine::SaturatingAdd(room.gpus(), room.tpus()));
      if (count > 0 || !room.accelerator_model().empty()) free[room.accelerator_model()] += count;
    }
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

Status SendAll(Destination& destination, const std::vector<v1::InventoryUpdate>& updates) {
  for (const v1::InventoryUpdate& update : updates) BERTH_TRY(destination.Send(update));
  return {};
}

}  // namespace

Status RunAgent(kube::Client& client, const AgentOptions& options, Monitor& monitor,
                const std::stop_token& stop) {
  RoomTracker tracker(options.accelerators);
  kube::EventFeed feed;
  kube::Informer<engine::Node> nodes(client, {api::kNode}, api::DecodeNode);
  kube::Informer<engine::Pod> pods(
      client, {api::kPod, "", "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"},
      api::DecodePod);
  feed.Follow(nodes, [&](const engine::Node& node, const auto& after) {
    tracker.SetNode(node.name, after);
  });
  feed.Follow(pods,
              [&](const engine::Pod& pod, const auto& after) { tracker.SetPod(pod.Key(), after); });
  const kube::RunningInformers informers({&nodes, &pods});
  if (!informers.AwaitSync(stop)) return {};
  monitor.ready = true;

  const std::unique_ptr<Destination> destination =
      options.hub_api ? ToScoreObject(*options.hub_api, options.cluster)
                      : ToBerthHub(client, options.cluster, options.hub, stop);
  ModelGauges gauges(monitor);
  int failures = 0;
  for (auto due = Stopwatch::now(); !stop.stop_requested();) {
    feed.Drain(stop, std::chrono::ceil<Duration>(due - Stopwatch::now()));
    // An agent that cannot see its cluster must let its scores expire.
    const bool heartbeat = Stopwatch::now() >= due;
    Status status = heartbeat
                        ? client.Send({.path = "/livez", .timeout = 5s, .stop = stop}).status()
                        : Status();
    if (status.ok()) {
      const std::vector<v1::InventoryUpdate> updates = tracker.TakeUpdates(heartbeat);
      if (updates.empty()) continue;
      gauges.Update(tracker.rooms());
      status = SendAll(*destination, updates);
    }
    failures = status.ok() ? 0 : failures + 1;
    due = Stopwatch::now() + (status.ok() ? kHeartbeatPeriod : 0s);
    if (!status.ok()) tracker.StartOver();
    // One failure is routine: the hub has restarted, or the certificate has been renewed.
    if (failures > 1) log::Warn("reporting the inventory: {}", Message(status));
    Sleep(stop, status.ok() ? kPauseAfterUpdate : Backoff(failures, 50ms, 5s));
  }
  return {};
}

}  // namespace berth::addon_agent
