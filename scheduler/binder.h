#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/monitor.h"
#include "engine/batch/plan.h"
#include "scheduler/errands.h"
#include "scheduler/open_writes.h"
#include "scheduler/pod_record.h"

namespace berth::scheduler {

// Posts bindings, many at a time. One whose outcome is unknown is repeated until it is known, so
// that its room is never given away while the pod may be running there.
class Binder {
 public:
  // Both are called from the binder's threads.
  struct Callbacks {
    // Why the pod is not bound yet.
    std::function<void(const engine::PodPointer&, const std::string& reason,
                       const std::string& message)>
        delayed;
    // The pod will not be bound: its room is free again, and it may be placed anew.
    std::function<void(const engine::PodPointer&)> release;
  };

  Binder(kube::Client& client, const PodCache& pods, OpenWrites& open, Monitor& monitor,
         Callbacks callbacks);

  // Binds none of the pods until the claims of all are ready.
  void Start(std::vector<engine::Binding> gang);

 private:
  void Bind(engine::Binding binding);
  kube::Outcome Attempt(const engine::Binding& binding);
  // Reports the cause and, after a pause, releases the pod.
  void GiveUp(const engine::PodPointer& pod, const Status& cause);

  kube::Client& client_;
  const PodCache& pods_;
  OpenWrites& open_;
  prometheus::Counter& bound_;
  prometheus::Counter& refused_;
  const Callbacks callbacks_;

  // Each hands work to those before it, so they stop in this order reversed.
  Errands releases_{"releasing pod", 1};
  Errands bindings_;
  Errands claims_{"claims of pod", 4};
};

}  // namespace berth::scheduler
