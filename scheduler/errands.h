#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>

#include "kube/work_queue.h"

namespace berth::scheduler {

// Runs pieces of work against the API server, each until it asks for nothing more. Thread-safe.
class Errands {
 public:
  using Errand = std::function<kube::Outcome()>;

  // `subject` says in the log what a failing key names.
  Errands(const std::string& subject, int workers)
      : workers_(subject, workers, queue_, [this](const std::string& key) { return Run(key); }) {}

  // Replaces whatever waits under the same key.
  void Add(const std::string& key, Errand errand, Duration delay = 0s);
  void Drop(const std::string& key);

 private:
  kube::Outcome Run(const std::string& key);

  std::mutex mutex_;
  std::unordered_map<std::string, Errand> waiting_;
  kube::WorkQueue queue_;
  kube::Workers workers_;
};

}  // namespace berth::scheduler
