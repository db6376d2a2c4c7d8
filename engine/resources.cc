#include "engine/resources.h"

#include <algorithm>
#include <limits>

namespace berth::engine {

Resources CountLimits(const Quantities& quantities) {
  Resources counted;
  for (const auto& [name, quantity] : quantities) {
    counted.emplace_hint(counted.end(), name,
                         name == kCpu ? quantity.Thousandths() : quantity.Units());
  }
  return counted;
}

Resources Count(const Quantities& quantities) {
  Resources counted = CountLimits(quantities);
  std::erase_if(counted, [](const auto& entry) { return entry.second == 0; });
  return counted;
}

void Totals::Add(const std::string& resource, __int128_t amount) {
  const auto sum = sums_.try_emplace(resource).first;
  if ((sum->second += amount) == 0) sums_.erase(sum);
}

void Totals::Add(const Resources& resources, int sign) {
  for (const auto& [resource, amount] : resources) Add(resource, __int128_t{amount} * sign);
}

void Totals::Add(const Totals& other, int sign) {
  for (const auto& [resource, sum] : other.sums_) Add(resource, sum * sign);
}

int64_t Totals::operator[](std::string_view resource) const {
  const auto sum = sums_.find(resource);
  return sum == sums_.end()
             ? 0
             : static_cast<int64_t>(std::clamp<__int128_t>(sum->second, 0, INT64_MAX));
}

Resources Totals::ToResources() const {
  Resources resources;
  for (const auto& [resource, sum] : sums_) {
    if (sum > 0) resources.emplace_hint(resources.end(), resource, (*this)[resource]);
  }
  return resources;
}

double DominantShare(const Totals& part, const Resources& whole) {
  double share = 0;
  for (const auto& [resource, amount] : whole) {
    if (resource == kPods || part[resource] == 0) continue;
    share = std::max(
        share, amount == 0 ? 1 : static_cast<double>(part[resource]) / static_cast<double>(amount));
  }
  return share;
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
