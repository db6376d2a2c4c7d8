#include "scheduler/controllers.h"

#include "base/log.h"

namespace berth::scheduler {
namespace {

// Volcano's pods may only be moving to another node.
constexpr auto kTakeOverAfter = 1min;

bool HaveSynced(const kube::RunningInformers& informers) {
  const std::stop_source no_patience;
  no_patience.request_stop();
  return informers.AwaitSync(no_patience.get_token());
}

}  // namespace

void Controllers::Supervise(bool beside_volcano) {
  if (beside_volcano) {
    if (running_ || !volcano_seen_) log::Info("Volcano runs here, so Jobs and Queues are its own");
    volcano_seen_ = Stopwatch::now();
  }
  const bool wanted = (!volcano_seen_ || Stopwatch::now() - *volcano_seen_ > kTakeOverAfter) &&
                      (running_ || HaveSynced(informers_));
  if (wanted == std::exchange(running_, wanted)) return;
  jobs_.SetRunning(wanted);
  queues_.SetRunning(wanted);
  if (wanted) log::Info("running Jobs and Queues");
}

}  // namespace berth::scheduler
