// Errors that come from outside the program. Broken internal invariants assert instead.
#pragma once

#include <absl/status/statusor.h>
#include <fmt/core.h>

#include <string>
#include <utility>

namespace berth {

using Status = absl::Status;
using Code = absl::StatusCode;
template <class T>
using Result = absl::StatusOr<T>;

template <class... Args>
Status Error(Code code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Error(Code::kInvalidArgument, format, std::forward<Args>(args)...);
}

inline std::string Message(const Status& status) { return std::string(status.message()); }

// Says where a failure happened, keeping its code.
inline Status Within(const std::string& place, const Status& status) {
  return status.ok() ? status : Error(status.code(), "{}: {}", place, Message(status));
}

template <class T>
Result<T> Within(const std::string& place, Result<T> result) {
  if (result.ok()) return result;
  return Within(place, result.status());
}

inline Status IgnoreNotFound(const Status& status) {
  return absl::IsNotFound(status) ? Status() : status;
}

}  // namespace berth

// Returns from the enclosing function if the Status is a failure.
#define BERTH_TRY(expression)                                                  \
  do {                                                                         \
    if (::berth::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

// Assigns a Result's value to `target`, or returns its failure from the enclosing function.
#define BERTH_ASSIGN(target, ...) \
  BERTH_ASSIGN_VIA(BERTH_JOIN(result_, __LINE__), target, __VA_ARGS__)
#define BERTH_ASSIGN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                \
  if (!result.ok()) return result.status();   \
  target = *std::move(result)
#define BERTH_JOIN(a, b) BERTH_JOIN_EXPANDED(a, b)
#define BERTH_JOIN_EXPANDED(a, b) a##b
