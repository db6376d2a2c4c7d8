#pragma once

#include <set>
#include <string>
#include <thread>

#include "scheduler/jobs/job_controller.h"
#include "scheduler/queues/queue_controller.h"

namespace berth::scheduler {

// The Job and Queue controllers. They read the scheduler's own caches, and the scheduler never
// waits for theirs. Make it before the watch's informers run.
class Controllers {
 public:
  Controllers(kube::Client& client, ClusterWatch& watch, kube::EventFeed& events,
              const std::set<std::string>& names, Monitor& monitor);

  // Starts or stops them. Call it after draining `events`, once the watch has synced.
  void Supervise(bool beside_volcano);
  jobs::JobController& jobs() { return jobs_; }

 private:
  Commands commands_;
  jobs::JobController jobs_;
  queues::QueueController queues_;
  bool synced_ = false;
  bool running_ = false;
  std::optional<Stopwatch::time_point> volcano_seen_;
  kube::RunningInformers informers_;
  std::jthread awaiting_sync_;
};

}  // namespace berth::scheduler
