#include "engine/resources.h"

#include <algorithm>
#include <limits>

namespace berth::engine {
namespace {

// There are few names and most differ in length, so this beats a search that has to order them.
template <class Entries>
auto FindIn(Entries& entries, std::string_view name) {
  return std::ranges::find_if(entries, [name](const auto& entry) { return entry.first == name; });
}

}  // namespace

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
  const auto sum = FindIn(sums_, resource);
  if (sum != sums_.end()) {
    if ((sum->second += amount) == 0) sums_.erase(sum);
  } else if (amount != 0) {
    constexpr size_t kUsualCount = 4;
    sums_.reserve(kUsualCount);
    const auto after = [&](const auto& entry) { return entry.first < resource; };
    const bool last = sums_.empty() || after(sums_.back());
    sums_.emplace(last ? sums_.end() : std::ranges::partition_point(sums_, after), resource,
                  amount);
  }
}

void Totals::Add(const Resources& resources, int sign) {
  for (const auto& [resource, amount] : resources) Add(resource, __int128_t{amount} * sign);
}

void Totals::Add(const Totals& other, int sign) {
  for (const auto& [resource, sum] : other.sums_) Add(resource, sum * sign);
}

int64_t Totals::operator[](std::string_view resource) const {
  const auto sum = FindIn(sums_, resource);
  return sum == sums_.end()
             ? 0
             : static_cast<int64_t>(std::clamp<__int128_t>(sum->second, 0, INT64_MAX));
}

Resources Totals::ToResources() const {
  Resources resources;
  for (const auto& [resource, sum] : sums_) {
    if (sum > 0)
      resources.emplace_hint(resources.end(), resource, std::min<__int128_t>(sum, INT64_MAX));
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
  const auto found = FindIn(resources, name);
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
