#include "base/time.h"

#include <absl/time/time.h>

#include <algorithm>
#include <condition_variable>
#include <random>

namespace berth {
namespace {

std::string Format(const char* pattern, Time time) {
  return absl::FormatTime(pattern, absl::FromUnixMicros(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace

Time Now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::string FormatTime(Time time) { return Format("%Y-%m-%dT%H:%M:%SZ", time); }

std::string FormatMicroTime(Time time) { return Format("%Y-%m-%dT%H:%M:%E6SZ", time); }

std::optional<Time> ParseTime(const std::string& text) {
  absl::Time parsed;
  if (!absl::ParseTime(absl::RFC3339_full, text, &parsed, nullptr)) return std::nullopt;
  return Time(Duration(absl::ToUnixMicros(parsed)));
}

std::optional<Duration> ParseDuration(const std::string& text) {
  absl::Duration parsed;
  if (!absl::ParseDuration(text, &parsed) || parsed < absl::ZeroDuration() ||
      parsed > absl::Hours(876'000))
    return std::nullopt;
  return absl::ToChronoMicroseconds(parsed);
}

bool Sleep(const std::stop_token& stop, Duration duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

Duration Backoff(int failures, Duration first, Duration longest) {
  thread_local std::minstd_rand random(std::random_device{}());
  const Duration full = std::min<Duration>(longest, first * (1 << std::clamp(failures - 1, 0, 20)));
  return full - Duration(std::uniform_int_distribution<int64_t>(0, full.count() / 5)(random));
}

}  // namespace berth
