#include "base/log.h"

#include <absl/strings/str_replace.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace berth::log {

void Write(Level level, const std::string& message) {
  static spdlog::logger logger("berth", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  // Messages quote users' text, which must not pass for a log line of its own.
  logger.log(level == Level::kInfo ? spdlog::level::info : spdlog::level::warn, "{}",
             absl::StrReplaceAll(message, {{"\n", "\\n"}, {"\r", "\\r"}, {"\x1b", "\\e"}}));
}

}  // namespace berth::log
