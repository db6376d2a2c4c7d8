#include "base/json.h"

#include <absl/strings/numbers.h>

#include <algorithm>

namespace berth {
namespace {

const Json& Null() {
  static const Json kNull;
  return kNull;
}

}  // namespace

Json::Json() = default;
Json::Json(Kind kind, std::string text) : kind_(kind), text_(std::move(text)) {}
Json::Json(std::string text) : Json(Kind::kString, std::move(text)) {}
Json::Json(const char* text) : Json(Kind::kString, text) {}
Json::Json(std::initializer_list<JsonMember> members) : kind_(Kind::kObject), members_(members) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json::Json(const StringMap& strings) : kind_(Kind::kObject) {
  for (const auto& [key, value] : strings) members_.push_back({key, value});
}

Json::Json(const std::vector<std::string>& strings)
    : kind_(Kind::kArray), items_(strings.begin(), strings.end()) {}

Json Json::Array(std::initializer_list<Json> items) {
  Json array(Kind::kArray);
  array.items_ = items;
  return array;
}

bool Json::Empty() const { return text_.empty() && items_.empty() && members_.empty(); }

std::string Json::TextOr(std::string fallback) const {
  if (text_.empty()) return fallback;
  return text_;
}

std::optional<int64_t> Json::Integer() const {
  int64_t value = 0;
  if (!absl::SimpleAtoi(text_, &value)) return std::nullopt;
  return value;
}

std::vector<std::string> Json::Strings() const {
  std::vector<std::string> strings;
  strings.reserve(items_.size());
  for (const Json& item : items_) strings.push_back(item.text_);
  return strings;
}

StringMap Json::Map() const {
  StringMap strings;
  for (const auto& [key, value] : members_) strings.emplace(key, value.text_);
  return strings;
}

std::span<const JsonMember> Json::Members() const { return members_; }

std::span<JsonMember> Json::Members() { return members_; }

const Json& Json::operator[](std::string_view key) const {
  const auto found = std::ranges::find(members_, key, &JsonMember::key);
  return found == members_.end() ? Null() : found->value;
}

const Json& Json::Find(std::string_view key, std::string_view text) const {
  const auto found =
      std::ranges::find_if(items_, [&](const Json& item) { return item[key].text_ == text; });
  return found == items_.end() ? Null() : *found;
}

Json& Json::At(std::string_view key) {
  if (kind_ != Kind::kObject) *this = Object();
  const auto found = std::ranges::find(members_, key, &JsonMember::key);
  if (found != members_.end()) return found->value;
  return members_.emplace_back(JsonMember{std::string(key), Json()}).value;
}

void Json::Erase(std::string_view key) {
  std::erase_if(members_, [&](const JsonMember& member) { return member.key == key; });
}

Json& Json::Push(Json item) {
  if (kind_ != Kind::kArray) *this = Array();
  return items_.emplace_back(std::move(item));
}

bool Json::operator==(const Json& other) const {
  if (kind_ != other.kind_ || members_.size() != other.members_.size()) return false;
  if (kind_ == Kind::kNumber || kind_ == Kind::kString) return text_ == other.text_;
  return items_ == other.items_ && std::ranges::all_of(members_, [&](const JsonMember& member) {
           const auto twin = std::ranges::find(other.members_, member.key, &JsonMember::key);
           return twin != other.members_.end() && twin->value == member.value;
         });
}

}  // namespace berth
