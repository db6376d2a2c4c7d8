#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include "base/time.h"

namespace berth {

// Carries messages from any thread to the one thread that owns some state.
template <class Message>
class Mailbox {
 public:
  void Post(Message message) {
    {
      const std::lock_guard lock(mutex_);
      messages_.push_back(std::move(message));
    }
    posted_.notify_one();
  }

  // Everything posted so far, in order. Waits for the first message, at most `patience`.
  std::vector<Message> Take(const std::stop_token& stop, Duration patience) {
    std::unique_lock lock(mutex_);
    posted_.wait_for(lock, stop, patience, [this] { return !messages_.empty(); });
    return std::exchange(messages_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::vector<Message> messages_;
};

}  // namespace berth
