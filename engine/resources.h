#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "engine/quantity.h"

namespace berth::engine {

inline constexpr const char* kCpu = "cpu";
inline constexpr const char* kMemory = "memory";
inline constexpr const char* kPods = "pods";

// Resources as they were written.
using Quantities = std::map<std::string, Quantity, std::less<>>;

// Resources as they are counted: CPU in thousandths of a core, the rest in whole units.
using Resources = std::map<std::string, int64_t, std::less<>>;

// Leaves out what is zero.
Resources Count(const Quantities& quantities);

int64_t AmountOf(const Resources& resources, std::string_view name);

int64_t SaturatingAdd(int64_t a, int64_t b);

// As a person would write it: "250m", "16Gi", "8".
std::string FormatAmount(std::string_view resource, int64_t amount);

}  // namespace berth::engine
