#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>

#include "base/monitor.h"
#include "engine/batch/plan.h"
#include "kube/client.h"
#include "kube/work_queue.h"

namespace berth::scheduler {

// Posts bindings, many at a time. One whose outcome is unknown is repeated until it is known, so
// that its room is never given away while the pod may be running there.
class Binder {
 public:
  // Both are called from the binder's threads.
  struct Callbacks {
    std::function<void(const engine::PodPointer&, const Status&)> refused;
    // A while after a refusal: the pod's room is free again, and it may be placed anew.
    std::function<void(const engine::PodPointer&)> release;
  };

  Binder(kube::Client& client, Monitor& monitor, Callbacks callbacks);

  void Bind(engine::Binding binding);
  bool Busy() const { return queue_.Backlog() > 0; }

 private:
  struct Entry {
    engine::Binding binding;
    bool refused = false;
  };

  kube::Outcome Reconcile(const std::string& key);

  kube::Client& client_;
  prometheus::Counter& bound_;
  prometheus::Counter& refused_;
  const Callbacks callbacks_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  kube::WorkQueue queue_;
  kube::Workers workers_;
};

}  // namespace berth::scheduler
