#include "engine/quantity.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <string>

namespace berth::engine {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr __int128_t kNanosPerUnit = 1'000'000'000;
constexpr __int128_t kMaxNanos = kLargest * kNanosPerUnit;
constexpr std::string_view kDigits = "0123456789";

// A suffix multiplies by 10^tens x 1024^kibis.
struct Scale {
  int64_t tens = 0;
  size_t kibis = 0;
};

std::optional<Scale> ParseSuffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (const size_t step = std::string_view("num\0kMGTPE", 10).find(suffix[0]);
      suffix.size() == 1 && suffix[0] != '\0' && step != std::string_view::npos) {
    return Scale{.tens = 3 * static_cast<int64_t>(step) - 9};
  }
  if (const size_t step = std::string_view("KMGTPE").find(suffix[0]);
      suffix.substr(1) == "i" && step != std::string_view::npos) {
    return Scale{.kibis = step + 1};
  }
  if (int32_t exponent = 0; (suffix[0] == 'e' || suffix[0] == 'E') &&
                            absl::SimpleAtoi(std::string(suffix.substr(1)), &exponent)) {
    return Scale{.tens = exponent};
  }
  return std::nullopt;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

// Long multiplication, so that no number of decimals loses precision.
void TimesKibi(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

// digits x 10^tens, rounded up and capped.
__int128_t Evaluate(std::string_view digits, int64_t tens) {
  const auto size = static_cast<int64_t>(digits.size());
  const auto whole = static_cast<size_t>(std::clamp<int64_t>(size + tens, 0, size));
  __int128_t value = 0;
  for (const char digit : digits.substr(0, whole)) {
    value = std::min(value * 10 + (digit - '0'), kMaxNanos);
  }
  for (; tens > 0 && value != 0 && value < kMaxNanos; --tens) value *= 10;
  return value + (digits.find_first_not_of('0', whole) != std::string_view::npos);
}

int64_t RoundUp(__int128_t nanos, __int128_t step) {
  return static_cast<int64_t>(std::min<__int128_t>((nanos + step - 1) / step, kLargest));
}

}  // namespace

Quantity::Quantity(__int128_t nanos) : nanos_(std::min(nanos, kMaxNanos)) {}

Result<Quantity> Quantity::Parse(std::string_view text) {
  std::string_view rest = text;
  if (rest.starts_with('+')) rest.remove_prefix(1);
  std::string digits(TakeDigits(rest));
  const size_t whole = digits.size();
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    digits += TakeDigits(rest);
  }
  const auto decimals = static_cast<int64_t>(digits.size() - whole);
  const std::optional<Scale> scale = ParseSuffix(rest);
  if (digits.empty() || !scale) {
    return Invalid("\"{}\" is not a quantity, such as 2, 500m or 16Gi", text);
  }
  for (size_t i = 0; i < scale->kibis; ++i) TimesKibi(digits);
  return Quantity(Evaluate(digits, scale->tens - decimals + 9));
}

int64_t Quantity::Units() const { return RoundUp(nanos_, kNanosPerUnit); }

int64_t Quantity::Thousandths() const { return RoundUp(nanos_, kNanosPerUnit / 1000); }

Quantity& Quantity::operator+=(const Quantity& other) {
  return *this = Quantity(nanos_ + other.nanos_);
}

}  // namespace berth::engine
