// A JSON value. Numbers keep their text, so quantities and 64-bit integers stay exact.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace berth {

using StringMap = std::map<std::string, std::string, std::less<>>;

struct JsonMember;

// Reading is forgiving: a missing member is null, and null reads as empty.
class Json {
 public:
  enum class Kind : uint8_t { kNull, kFalse, kTrue, kNumber, kString, kArray, kObject };
  static constexpr size_t kMaxDepth = 200;

  Json();
  explicit Json(Kind kind, std::string text = {});
  Json(std::string text);
  Json(const char* text);
  Json(std::initializer_list<JsonMember> members);
  Json(const StringMap& strings);
  Json(const std::vector<std::string>& strings);
  template <std::same_as<bool> Bool>
  Json(Bool value) : Json(value ? Kind::kTrue : Kind::kFalse, value ? "true" : "false") {}
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Json(Integer value)
      : Json(Kind::kNumber, std::to_string(value)) {}
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json Array(std::initializer_list<Json> items = {});
  static Json Object() { return Json(Kind::kObject); }

  // An API server's text is read without metadata.managedFields. What is nested too deeply there
  // becomes the string kTooDeep, since an error would hide every other object of the list.
  enum class Origin : uint8_t { kOther, kServer, kFile };
  static constexpr const char* kTooDeep = "(nested deeper than Berth reads)";
  static Result<Json> Parse(std::string_view text, Origin origin = Origin::kOther);
  // Compact, with sorted keys: equal values give equal text.
  std::string Dump() const;

  Kind kind() const { return kind_; }
  // Where a value from a user's file stands in it. Zero for any other value.
  uint32_t line() const { return line_; }
  void set_line(uint32_t line) { line_ = line; }
  bool IsNull() const { return kind_ == Kind::kNull; }
  bool IsTrue() const { return kind_ == Kind::kTrue; }
  bool IsObject() const { return kind_ == Kind::kObject; }
  bool Empty() const;

  // A scalar as it was written.
  const std::string& Text() const { return text_; }
  std::string TextOr(std::string fallback) const;
  std::optional<int64_t> Integer() const;
  std::vector<std::string> Strings() const;
  StringMap Map() const;

  std::span<const Json> Items() const { return items_; }
  std::span<Json> Items() { return items_; }
  std::span<const JsonMember> Members() const;
  std::span<JsonMember> Members();
  const Json& operator[](std::string_view key) const;
  // The first item whose member `key` has this text, or null.
  const Json& Find(std::string_view key, std::string_view text) const;

  // The member, made if missing. Anything but an object first becomes an empty one.
  Json& At(std::string_view key);
  void Erase(std::string_view key);
  // Anything but an array first becomes an empty one.
  Json& Push(Json item);

  bool operator==(const Json& other) const;

 private:
  friend class JsonBuilder;

  Kind kind_ = Kind::kNull;
  uint32_t line_ = 0;
  std::string text_;
  std::vector<Json> items_;
  std::vector<JsonMember> members_;
};

struct JsonMember {
  std::string key;
  Json value;
};

// Adds the value's line, if it has one, to a failure that it caused.
inline Status AtLine(const Json& value, const Status& status) {
  return value.line() == 0 ? status : Within(fmt::format("line {}", value.line()), status);
}

}  // namespace berth
