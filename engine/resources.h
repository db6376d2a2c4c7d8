#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/quantity.h"

namespace berth::engine {

inline constexpr const char* kCpu = "cpu";
inline constexpr const char* kMemory = "memory";
inline constexpr const char* kPods = "pods";

// Resources as they were written.
using Quantities = std::map<std::string, Quantity, std::less<>>;

// Resources as they are counted: CPU in thousandths of a core, the rest in whole units.
using Resources = std::map<std::string, int64_t, std::less<>>;

// Keeps zeros, since a limit of none is a limit.
Resources CountLimits(const Quantities& quantities);

// Leaves out what is zero.
Resources Count(const Quantities& quantities);

int64_t AmountOf(const Resources& resources, std::string_view name);

int64_t SaturatingAdd(int64_t a, int64_t b);

// A sum of resources. Wide, so that taking a term away undoes adding it however absurd it is.
class Totals {
 public:
  Totals() = default;
  explicit Totals(const Resources& resources) { Add(resources); }

  void Add(const Resources& resources, int sign = 1);
  void Add(const Totals& other, int sign = 1);

  // Never negative, and saturating.
  int64_t operator[](std::string_view resource) const;
  Resources ToResources() const;
  bool Empty() const { return sums_.empty(); }
  bool operator==(const Totals&) const = default;

 private:
  void Add(const std::string& resource, __int128_t amount);

  std::vector<std::pair<std::string, __int128_t>> sums_;  // By name, and none is zero.
};

// The largest of the ratios part/whole, over the resources of `whole` other than pods.
double DominantShare(const Totals& part, const Resources& whole);

// As a person would write it: "250m", "16Gi", "8".
std::string FormatAmount(std::string_view resource, int64_t amount);

}  // namespace berth::engine
