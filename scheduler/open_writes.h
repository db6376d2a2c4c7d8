#pragma once

#include <atomic>

#include "base/time.h"

namespace berth::scheduler {

// The bindings and evictions whose outcome is still open. Thread-safe.
class OpenWrites {
 public:
  void Open() {
    if (count_++ == 0) since_ = Stopwatch::now();
  }
  void Close() { --count_; }

  // For how long there have been some. Zero if there are none.
  Duration BusyFor() const {
    return count_ == 0 ? 0s : std::chrono::ceil<Duration>(Stopwatch::now() - since_.load());
  }

 private:
  std::atomic<int64_t> count_ = 0;
  std::atomic<Stopwatch::time_point> since_;
};

}  // namespace berth::scheduler
