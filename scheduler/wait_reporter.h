#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>

#include "kube/informer.h"
#include "kube/work_queue.h"
#include "scheduler/pod_record.h"

namespace berth::scheduler {

// Writes why a pod waits into its PodScheduled condition: only when that changes, and after the
// bindings, which are a better use of the API server's time.
class WaitReporter {
 public:
  WaitReporter(kube::Client& client, const kube::Informer<PodRecord>& pods)
      : client_(client), pods_(pods) {}

  void Report(const engine::Pod& pod, std::string reason, std::string message);
  // The pod no longer waits.
  void Withdraw(const engine::Pod& pod);

  // `yield` says whether bindings are being posted right now.
  kube::Workers Start(std::function<bool()> yield);

 private:
  struct Entry {
    std::string uid;
    std::string reason;
    std::string message;
    Stopwatch::time_point since;
  };

  Status Write(const std::string& key, const Entry& entry);
  kube::Outcome Reconcile(const std::string& key, bool yield);

  kube::Client& client_;
  const kube::Informer<PodRecord>& pods_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  kube::WorkQueue queue_;
};

}  // namespace berth::scheduler
