#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "kube/client.h"

namespace berth::kube {

// Holds a Lease in berth-system. It has a connection of its own, so that a burst of other
// requests cannot delay a renewal.
class LeaderElection {
 public:
  LeaderElection(const Config& config, std::string lease_name);
  // Hands a held Lease back, so that a standby need not wait it out.
  ~LeaderElection();

  // Waits to become the leader, then keeps renewing. `on_lost` is called, from another thread,
  // before any rival may take over. Returns false if `stop` came first.
  bool Acquire(const std::stop_token& stop, std::function<void()> on_lost);

 private:
  // Takes or renews the Lease. False if a rival holds it.
  Result<bool> TryToHold(const std::stop_token& stop);
  Status Write(const Json& lease, const std::stop_token& stop);
  // Returns true if it ended because the Lease was lost.
  bool KeepRenewing(const std::stop_token& stop);

  Client client_;
  const Ref ref_;
  const std::string identity_;
  Json seen_;
  // When the Lease was last seen to change. Rivals' clocks are not trusted.
  Stopwatch::time_point seen_at_;
  Stopwatch::time_point renewed_at_;
  std::jthread renewer_;
};

}  // namespace berth::kube
