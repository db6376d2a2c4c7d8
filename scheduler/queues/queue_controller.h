#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "kube/work_queue.h"
#include "scheduler/cluster_watch.h"
#include "scheduler/commands.h"

namespace berth::scheduler::queues {

// Opens and closes queues, on Commands and with their parents. The Reporter, which counts their
// jobs, takes them from Closing to Closed. It starts stopped.
class QueueController {
 public:
  QueueController(kube::Client& client, ClusterWatch& watch, Commands& commands);

  void SetRunning(bool running);

 private:
  void Wake(const std::string& name);
  Status Reconcile(const std::string& name);
  Status Obey(Json& queue, bool parent_closed, const Json& command);
  Status FollowParent(Json& queue, bool parent_closed);

  // These leave the server's answer in `queue`.
  Status SetOpen(Json& queue, bool open);
  Status SetClosedByParent(Json& queue, bool by_parent);

  kube::Client& client_;
  const ClusterWatch& watch_;
  const Commands& commands_;
  std::atomic<bool> running_ = false;
  kube::WorkQueue queue_;
  std::optional<kube::Workers> workers_;
};

}  // namespace berth::scheduler::queues
