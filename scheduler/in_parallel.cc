#include "scheduler/in_parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace berth::scheduler {

Status InParallel(size_t count, const std::function<Status(size_t)>& call) {
  constexpr size_t kMostAtOnce = 16;
  if (count == 0) return {};
  BERTH_TRY(call(0));
  std::vector<Status> outcomes(count);
  std::atomic<size_t> next = 1;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      outcomes[i] = call(i);
      if (!outcomes[i].ok()) next = count;
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 2 < std::min(count, kMostAtOnce + 1)) helpers.emplace_back(work);
  work();
  helpers.clear();
  for (const Status& outcome : outcomes) BERTH_TRY(outcome);
  return {};
}

}  // namespace berth::scheduler
