#include "scheduler/controllers.h"

#include "base/log.h"

namespace berth::scheduler {
namespace {

// Volcano's pods may only be moving to another node.
constexpr auto kTakeOverAfter = 1min;

}  // namespace

Controllers::Controllers(kube::Client& client, ClusterWatch& watch, kube::EventFeed& events,
                         const std::set<std::string>& names, Monitor& monitor)
    : commands_(client),
      jobs_(client, watch, commands_, names, monitor),
      queues_(client, watch, commands_),
      informers_({commands_.informer(), jobs_.informer()}),
      awaiting_sync_([this, &events](const std::stop_token& stop) {
        if (informers_.AwaitSync(stop)) events.Post([this] { synced_ = true; });
      }) {}

void Controllers::Supervise(bool beside_volcano) {
  if (beside_volcano) {
    if (running_ || !volcano_seen_) log::Info("Volcano runs here, so Jobs and Queues are its own");
    volcano_seen_ = Stopwatch::now();
  }
  const bool wanted =
      synced_ && (!volcano_seen_ || Stopwatch::now() - *volcano_seen_ > kTakeOverAfter);
  if (wanted == std::exchange(running_, wanted)) return;
  jobs_.SetRunning(wanted);
  queues_.SetRunning(wanted);
  if (wanted) log::Info("running Jobs and Queues");
}

}  // namespace berth::scheduler
