#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "base/status.h"

namespace berth::engine {

// A Kubernetes quantity, exact to its nine decimals. It saturates at 2^63 - 1, as they do there.
class Quantity {
 public:
  // Accepts "2", "250m", "1.5Gi", "12e3" and so on, but nothing negative.
  static Result<Quantity> Parse(std::string_view text);

  Quantity() = default;

  // Rounded up, and saturating.
  int64_t Units() const;
  int64_t Thousandths() const;

  Quantity& operator+=(const Quantity& other);
  auto operator<=>(const Quantity&) const = default;

 private:
  explicit Quantity(__int128_t nanos);

  __int128_t nanos_ = 0;
};

}  // namespace berth::engine
