#pragma once

#include <set>
#include <string>

#include "scheduler/jobs/job_controller.h"
#include "scheduler/queues/queue_controller.h"

namespace berth::scheduler {

// The Job and Queue controllers. They read the scheduler's own caches, and the scheduler never
// waits for theirs. Make it before the watch's informers run.
class Controllers {
 public:
  Controllers(kube::Client& client, ClusterWatch& watch, const std::set<std::string>& names,
              Monitor& monitor)
      : commands_(client),
        jobs_(client, watch, commands_, names, monitor),
        queues_(client, watch, commands_),
        informers_({commands_.informer(), jobs_.informer()}) {}

  // Starts or stops them. Call it from time to time, once the watch has synced.
  void Supervise(bool beside_volcano);

 private:
  Commands commands_;
  jobs::JobController jobs_;
  queues::QueueController queues_;
  bool running_ = false;
  std::optional<Stopwatch::time_point> volcano_seen_;
  kube::RunningInformers informers_;
};

}  // namespace berth::scheduler
