#pragma once

#include <string>

#include "hub/caches.h"

namespace berth::hub {

// Records the token that each cluster last joined by. Thread-safe.
class Roster {
 public:
  virtual ~Roster() = default;

  // Empty if the ManagedCluster has not joined.
  virtual std::string JoinOf(const Json& cluster) const = 0;
  // Retires the token of the join that this one replaces.
  virtual Status Enter(const std::string& cluster, const std::string& join_id) = 0;
};

// For a hub that is Berth's alone: it makes and accepts the ManagedCluster, and marks it.
class OwnRoster : public Roster {
 public:
  explicit OwnRoster(kube::Client& client) : client_(client) {}

  std::string JoinOf(const Json& cluster) const override;
  Status Enter(const std::string& cluster, const std::string& join_id) override;

 private:
  kube::Client& client_;
};

// Beside OCM, whose ManagedClusters it only reads: it keeps a Secret for each in berth-system.
class GuestRoster : public Roster {
 public:
  explicit GuestRoster(kube::Client& client);

  std::string JoinOf(const Json& cluster) const override;
  Status Enter(const std::string& cluster, const std::string& join_id) override;

  // Deletes the records of clusters that OCM has removed.
  Status Sweep();
  kube::InformerBase& informer() { return records_; }

 private:
  kube::Client& client_;
  Cache records_;
};

}  // namespace berth::hub
