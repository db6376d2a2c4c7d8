// Logging to standard error, without spdlog's headers in every file.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

namespace berth::log {

enum class Level { kInfo, kWarning };

void Write(Level level, const std::string& message);

template <class... Args>
void Info(fmt::format_string<Args...> format, Args&&... args) {
  Write(Level::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void Warn(fmt::format_string<Args...> format, Args&&... args) {
  Write(Level::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace berth::log
