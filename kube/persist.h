#pragma once

#include <stop_token>
#include <string>

#include "base/log.h"
#include "base/status.h"
#include "base/time.h"

namespace berth::kube {

inline const Status& StatusOf(const Status& status) { return status; }

template <class T>
const Status& StatusOf(const Result<T>& result) {
  return result.status();
}

// Repeats a step of starting up for as long as its failure may pass by itself.
template <class Step>
auto Persist(const std::string& doing, const std::stop_token& stop, const Step& step) {
  for (int failures = 1;; ++failures) {
    auto result = Within(doing, step());
    const Status& status = StatusOf(result);
    const bool passing = absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
                         absl::IsAborted(status) || absl::IsAlreadyExists(status);
    if (!passing) return result;
    log::Warn("{}", Message(status));
    if (!Sleep(stop, Backoff(failures, 200ms, 10s))) return result;
  }
}

}  // namespace berth::kube
