#pragma once

#include <functional>

#include "base/status.h"

namespace berth::scheduler {

// Makes `count` calls to the API server, several at a time, until one fails. The first goes alone,
// since what refuses it would mostly refuse them all.
Status InParallel(size_t count, const std::function<Status(size_t)>& call);

}  // namespace berth::scheduler
