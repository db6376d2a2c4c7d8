#pragma once

#include <functional>

#include "base/monitor.h"
#include "engine/batch/plan.h"
#include "kube/client.h"
#include "scheduler/errands.h"
#include "scheduler/open_writes.h"

namespace berth::scheduler {

// Evicts through the Eviction API, so that the server has the last word on disruption budgets. It
// first tries all of a claimant's victims as a dry run, and evicts none if any would be refused.
class Evictor {
 public:
  // `spared` is told, from another thread, of each victim that is not going to be evicted after
  // all.
  Evictor(kube::Client& client, OpenWrites& open, Monitor& monitor,
          std::function<void(const engine::PodPointer&)> spared);

  void Start(engine::Eviction eviction);

 private:
  Status Post(const engine::Pod& pod, bool dry_run);

  kube::Client& client_;
  OpenWrites& open_;
  prometheus::Counter& evicted_;
  const std::function<void(const engine::PodPointer&)> spared_;
  uint64_t started_ = 0;
  Errands errands_{"eviction", 4};
};

}  // namespace berth::scheduler
