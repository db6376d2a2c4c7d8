#include "engine/resources.h"

#include <limits>

namespace berth::engine {

Resources Count(const Quantities& quantities) {
  Resources counted;
  for (const auto& [name, quantity] : quantities) {
    const int64_t amount = name == kCpu ? quantity.Thousandths() : quantity.Units();
    if (amount != 0) counted.emplace_hint(counted.end(), name, amount);
  }
  return counted;
}

int64_t AmountOf(const Resources& resources, std::string_view name) {
  const auto found = resources.find(name);
  return found == resources.end() ? 0 : found->second;
}

int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return a < 0 ? std::numeric_limits<int64_t>::min() : std::numeric_limits<int64_t>::max();
}

std::string FormatAmount(std::string_view resource, int64_t amount) {
  if (resource == kCpu) {
    return amount % 1000 == 0 ? std::to_string(amount / 1000) : fmt::format("{}m", amount);
  }
  const char* unit = "";
  if (resource == kMemory || resource == "ephemeral-storage" ||
      resource.starts_with("hugepages-")) {
    for (const char* larger : {"Ki", "Mi", "Gi", "Ti"}) {
      if (amount == 0 || amount % 1024 != 0) break;
      amount /= 1024;
      unit = larger;
    }
  }
  return fmt::format("{}{}", amount, unit);
}

}  // namespace berth::engine
