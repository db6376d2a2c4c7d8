#include "cli/daemon.h"

#include <pthread.h>

#include <csignal>
#include <optional>

#include "base/monitor_server.h"
#include "kube/leader_election.h"

namespace berth::cli {
namespace {

// Turns SIGTERM and SIGINT into a stop request. Make it before any other thread, so that all of
// them inherit the mask.
class StopSignals {
 public:
  explicit StopSignals(std::stop_source source) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    waiter_ = std::jthread([signals, source = std::move(source)](const std::stop_token& done) {
      int received = 0;
      // It outlives the first signal, so that the destructor always has a thread to wake.
      while (!done.stop_requested() && sigwait(&signals, &received) == 0) source.request_stop();
    });
  }

  ~StopSignals() {
    waiter_.request_stop();
    pthread_kill(waiter_.native_handle(), SIGINT);
  }

 private:
  std::jthread waiter_;
};

}  // namespace

void DaemonFlags::AddTo(Command command) {
  cluster.AddTo(command);
  command.Add("--leader-elect", leader_elect,
              "Work only while holding a Lease; true unless =false");
  AddAddress(command, "--listen-address", listen_address, "For /healthz, /readyz and /metrics");
}

Status RunDaemon(const DaemonFlags& flags, const std::string& lease, const Component& component) {
  BERTH_ASSIGN(const kube::Config config, flags.cluster.Find());
  const std::stop_source stop;
  const StopSignals signals(stop);
  Monitor monitor;
  BERTH_ASSIGN(const auto server, ServeMonitor(flags.listen_address, monitor));
  kube::Client client(config);

  std::atomic<bool> deposed = false;
  std::optional<kube::LeaderElection> election;
  const auto depose = [&] {
    deposed = true;
    monitor.ready = false;
    client.Close();
    stop.request_stop();
  };
  if (flags.leader_elect && !election.emplace(config, lease).Acquire(stop.get_token(), depose)) {
    return {};
  }
  const Status status = component(client, monitor, stop.get_token());
  if (deposed) return Error(Code::kAborted, "lost the Lease {}", lease);
  return stop.stop_requested() ? Status() : status;
}

}  // namespace berth::cli
