#include "scheduler/errands.h"

namespace berth::scheduler {

void Errands::Add(const std::string& key, Errand errand, Duration delay) {
  {
    const std::lock_guard lock(mutex_);
    waiting_[key] = std::move(errand);
  }
  if (delay == 0s) return queue_.Add(key);
  queue_.AddAfter(key, delay);
}

void Errands::Drop(const std::string& key) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(key);
}

kube::Outcome Errands::Run(const std::string& key) {
  std::unique_lock lock(mutex_);
  auto held = waiting_.extract(key);
  lock.unlock();
  if (!held) return kube::Finished();
  kube::Outcome outcome = held.mapped()();
  lock.lock();
  if (!outcome.ok() || outcome->revisit)
    waiting_.insert(std::move(held));  // Unless a newer one has come.
  return outcome;
}

}  // namespace berth::scheduler
