#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

namespace berth {

using namespace std::chrono_literals;

// Microseconds, so that the year 9999 of a hand-typed deadline does not overflow.
using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;
// For waits and silences, which a step of the wall clock must not lengthen.
using Stopwatch = std::chrono::steady_clock;

Time Now();

// RFC 3339 in UTC, as Kubernetes writes its Time and MicroTime.
std::string FormatTime(Time time);
std::string FormatMicroTime(Time time);
std::optional<Time> ParseTime(const std::string& text);

// As Go writes them, such as "90s" or "1h30m". Empty if negative, or longer than a century.
std::optional<Duration> ParseDuration(const std::string& text);

// Returns false if `stop` cut the sleep short.
bool Sleep(const std::stop_token& stop, Duration duration);

// The wait before the next try: doubles with each failure, from `first` up to `longest`, less up
// to a fifth at random so that many clients do not return together.
Duration Backoff(int failures, Duration first, Duration longest);

}  // namespace berth
