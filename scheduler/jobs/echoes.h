#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "base/status.h"
#include "base/time.h"

namespace berth::scheduler::jobs {

// For each Job, the objects that were written and whose change the caches have not shown yet.
// Deciding before then would repeat the writes, or overlook a new pod. Thread-safe.
class Echoes {
 public:
  // An event can be missed, if its object comes and goes while a watch is broken.
  static constexpr auto kLongestWait = 10s;

  // Runs `write`, and awaits its echo unless it fails.
  template <class Write>
  Status Await(const std::string& job, const std::string& object, const Write& write) {
    {
      const std::lock_guard lock(mutex_);
      Awaited& awaited = by_job_[job];
      awaited.objects.insert(object);
      awaited.until = Stopwatch::now() + kLongestWait;
    }
    Status status = write();
    if (!status.ok()) Hear(job, object);
    return status;
  }

  void Hear(const std::string& job, const std::string& object) {
    const std::lock_guard lock(mutex_);
    const auto found = by_job_.find(job);
    if (found == by_job_.end()) return;
    found->second.objects.erase(object);
    if (found->second.objects.empty()) by_job_.erase(found);
  }

  bool AreAwaited(const std::string& job) {
    const std::lock_guard lock(mutex_);
    const auto found = by_job_.find(job);
    if (found == by_job_.end()) return false;
    if (Stopwatch::now() < found->second.until) return true;
    by_job_.erase(found);
    return false;
  }

 private:
  struct Awaited {
    std::set<std::string> objects;
    Stopwatch::time_point until;
  };

  std::mutex mutex_;
  std::map<std::string, Awaited> by_job_;
};

}  // namespace berth::scheduler::jobs
