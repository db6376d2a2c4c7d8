#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "base/status.h"
#include "base/time.h"

namespace berth::kube {

// What a reconciler asks for next: nothing, another visit after a while or, as a failure, a retry.
struct Next {
  std::optional<Duration> revisit;
};
using Outcome = Result<Next>;

inline Outcome Finished(const Status& status = {}) {
  if (!status.ok()) return status;
  return Next{};
}

// Keys waiting to be reconciled, first in first out. A key waits once however often it is added,
// is never with two workers at once, and comes back with growing delays while it fails.
class WorkQueue {
 public:
  void Add(const std::string& key);
  // Of several delays for one key, the shortest holds.
  void AddAfter(const std::string& key, Duration delay);

  // Waits for a key, which the caller must then Finish. Empty once `stop` is requested.
  std::optional<std::string> Take(const std::stop_token& stop);
  void Finish(const std::string& key, const Outcome& outcome);

 private:
  struct State {
    bool wanted = false;
    bool taken = false;
    int failures = 0;
    std::optional<Stopwatch::time_point> due;
  };

  void Want(const std::string& key, State& state);
  void Delay(const std::string& key, State& state, Duration delay);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_map<std::string, State> states_;
  std::deque<std::string> ready_;
  std::set<std::pair<Stopwatch::time_point, std::string>> delayed_;
};

// Threads that reconcile a queue's keys for as long as this lives.
class Workers {
 public:
  using Reconciler = std::function<Outcome(const std::string& key)>;

  // `subject` says in the log what a failing key names.
  Workers(const std::string& subject, int count, WorkQueue& queue, const Reconciler& reconcile);
  Workers(Workers&&) = default;
  ~Workers();

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace berth::kube
