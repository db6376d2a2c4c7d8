#pragma once

#include <map>
#include <mutex>
#include <string>

#include "engine/fleet/cluster.h"
#include "kube/client.h"
#include "kube/work_queue.h"

namespace berth::kube {

// Keeps each cluster's resource-usage-score on the hub up to date. A score is renewed only while
// its cluster keeps publishing, so that of a dead agent expires.
class ScorePublisher {
 public:
  explicit ScorePublisher(Client& hub) : hub_(hub) {}

  void Publish(const std::string& cluster, engine::ScoreReport report);

  // Drops what is known of a cluster, whose object was deleted.
  void Forget(const std::string& cluster);

 private:
  struct Entry {
    engine::ScoreReport wanted;
    Json written;  // Null until the object has been read.
    Stopwatch::time_point written_at;
  };

  Outcome Reconcile(const std::string& cluster);
  Result<Json> Write(const std::string& cluster, const Entry& entry);

  Client& hub_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  WorkQueue queue_;
  Workers workers_{"score of cluster", 4, queue_,
                   [this](const std::string& cluster) { return Reconcile(cluster); }};
};

}  // namespace berth::kube
