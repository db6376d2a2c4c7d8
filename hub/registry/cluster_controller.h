#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "api/fleet.pb.h"
#include "hub/controller.h"

namespace berth::hub {

// Keeps each ManagedCluster's namespace, status, taints and Lease, and cleans up after it.
class ClusterController : public Controller {
 public:
  ClusterController(kube::Client& client, Caches& caches);

  // Returns when the next one is due.
  Duration RecordHeartbeat(const std::string& cluster, const v1::Health& health);

 private:
  struct Pulse {
    // Starts when this process first sees the cluster, so the hub's own absence is not counted.
    Stopwatch::time_point heard = Stopwatch::now();
    std::optional<std::string> problem;
    std::optional<v1::ClusterFacts> facts;
    std::optional<Stopwatch::time_point> lease_renewed;
  };

  kube::Outcome Reconcile(const std::string& name) override;
  Status SyncSpec(const Json& cluster);
  Status SyncConditions(const Json& cluster, const Pulse& pulse, Duration silence);
  Status SyncFacts(const Json& cluster, const Pulse& pulse);
  Status RenewLease(const Json& cluster, const Pulse& pulse);
  kube::Outcome CleanUp(const Json& cluster);

  std::mutex mutex_;
  std::map<std::string, Pulse> pulses_;
};

}  // namespace berth::hub
