#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "addon-agent/metrics/batch.h"
#include "kube/informer.h"
#include "kube/work_queue.h"

namespace berth::addon_agent {

// What the agent does with a cluster's NodeMetrics: it keeps the nodes' batch resources, unless
// Koordinator's manager does, and sums up what is idle. Thread-safe.
class MetricsController {
 public:
  // Called on the controller's thread, whenever the amounts have changed enough to matter.
  using IdleListener = std::function<void(const engine::IdleAmounts&)>;

  MetricsController(kube::Client& client, IdleListener on_idle);

  // Pods come from the caller, which follows them anyway. Null for none.
  void ReplacePod(const engine::PodPointer& before, const engine::PodPointer& after);
  // Call once, after the pods that exist have been given. Waits a while for the first amounts.
  void Start(const std::stop_token& stop);

 private:
  struct Node {
    static Node Decode(const Json& object);

    Json object;
    engine::Compute capacity;
    bool usable = false;
  };

  void Run(const std::stop_token& stop);
  engine::IdleAmounts Idle() const;
  void VisitAll();
  kube::Outcome Reconcile(const std::string& name);
  // Empty unless batch resources are enabled for the node.
  std::optional<BatchSettings> SettingsFor(const Json& node);
  PodsByKey PodsOn(const std::string& node);

  kube::Client& client_;
  const IdleListener on_idle_;
  std::atomic<bool> summed_ = false;
  std::atomic<int> koordinator_managers_ = 0;
  std::mutex mutex_;
  std::unordered_map<std::string, PodsByKey> pods_by_node_;
  std::set<std::string> warned_;
  kube::WorkQueue queue_;
  kube::Informer<Node> nodes_;
  kube::Informer<Measurement> metrics_;
  kube::Informer<SloConfig> config_;
  std::jthread thread_;
};

}  // namespace berth::addon_agent
