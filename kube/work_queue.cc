#include "kube/work_queue.h"

#include "base/log.h"

namespace berth::kube {

void WorkQueue::Add(const std::string& key) {
  const std::lock_guard lock(mutex_);
  Want(key, states_[key]);
}

void WorkQueue::AddAfter(const std::string& key, Duration delay) {
  const std::lock_guard lock(mutex_);
  Delay(key, states_[key], delay);
}

std::optional<std::string> WorkQueue::Take(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  });
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    while (!delayed_.empty() && delayed_.begin()->first <= Stopwatch::now()) {
      const std::string key = delayed_.extract(delayed_.begin()).value().second;
      State& state = states_[key];
      state.due.reset();
      Want(key, state);
    }
    if (!ready_.empty()) {
      std::string key = std::move(ready_.front());
      ready_.pop_front();
      State& state = states_[key];
      state.wanted = false;
      state.taken = true;

      // This worker may have been the one that was timing the next delay.
      if (!delayed_.empty()) changed_.notify_one();
      return key;
    }
    if (delayed_.empty()) {
      changed_.wait(lock);
    } else {
      changed_.wait_until(lock, Stopwatch::time_point(delayed_.begin()->first));
    }
  }
  return std::nullopt;
}

void WorkQueue::Finish(const std::string& key, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  State& state = states_[key];
  state.taken = false;

  state.failures = outcome.ok() ? 0 : state.failures + 1;
  if (!outcome.ok()) {
    Delay(key, state, Backoff(state.failures, 20ms, 20s));
  } else if (outcome->revisit) {
    Delay(key, state, *outcome->revisit);
  }
  if (std::exchange(state.wanted, false)) {
    Want(key, state);
  } else if (!state.due) {
    states_.erase(key);
  }
}

void WorkQueue::Want(const std::string& key, State& state) {
  if (std::exchange(state.wanted, true) || state.taken) return;
  ready_.push_back(key);
  changed_.notify_one();
}

void WorkQueue::Delay(const std::string& key, State& state, Duration delay) {
  // A reconciler that is woken early asks again; centuries would overflow the clock.
  const auto due = Stopwatch::now() + std::min<Duration>(delay, 24h);
  if (state.due && *state.due <= due) return;
  if (state.due) delayed_.erase({*state.due, key});
  state.due = due;
  delayed_.emplace(due, key);
  changed_.notify_one();
}

Workers::Workers(const std::string& subject, int count, WorkQueue& queue,
                 const Reconciler& reconcile) {
  const auto work = [subject, &queue, reconcile](const std::stop_token& stop) {
    while (const auto key = queue.Take(stop)) {
      const Outcome outcome = reconcile(*key);
      const Code code = outcome.status().code();
      // A write from a cache that was a moment behind is routine, and the retry mends it.
      const bool routine =
          code == Code::kAborted || code == Code::kAlreadyExists || code == Code::kCancelled;
      if (!outcome.ok() && !routine)
        log::Warn("{} {}: {}", subject, *key, Message(outcome.status()));
      queue.Finish(*key, outcome);
    }
  };
  for (int i = 0; i < count; ++i) threads_.emplace_back(work);
}

Workers::~Workers() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

}  // namespace berth::kube
