#include "addon-agent/link/json_path.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <compare>
#include <utility>

namespace berth::addon_agent {
namespace {

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void SkipSpaces(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
}

// A backslash makes the next character plain.
std::string TakeUntil(std::string_view& text, std::string_view ends) {
  std::string word;
  for (; !text.empty() && ends.find(text.front()) == std::string_view::npos;
       text.remove_prefix(1)) {
    if (text.front() == '\\' && text.size() > 1) text.remove_prefix(1);
    word += text.front();
  }
  return word;
}

std::optional<std::string> TakeQuoted(std::string_view& text) {
  for (const std::string_view quote : {"\"", "'"}) {
    if (!Skip(text, quote)) continue;
    std::string word = TakeUntil(text, quote);
    Skip(text, quote);
    return word;
  }
  return {};
}

std::optional<int64_t> ToInteger(const std::string& text) {
  int64_t value = 0;
  return absl::SimpleAtoi(text, &value) ? std::optional(value) : std::nullopt;
}

std::partial_ordering Compare(const Json& a, const Json& b) {
  if (a.kind() != b.kind()) return std::partial_ordering::unordered;
  double x = 0;
  double y = 0;
  if (a.kind() == Json::Kind::kNumber && absl::SimpleAtod(a.Text(), &x) &&
      absl::SimpleAtod(b.Text(), &y)) {
    return x <=> y;
  }
  return a.Text() <=> b.Text();
}

const Json& Counterpart(const Json& list, const Json& item, size_t index) {
  static const Json kNone;
  if (!item["name"].IsNull()) return list.Find("name", item["name"].Text());
  return index < list.Items().size() ? list.Items()[index] : kNone;
}

}  // namespace

Result<JsonPath> JsonPath::Parse(std::string_view text) {
  JsonPath path;
  Skip(text, "$");
  while (!text.empty()) {
    if (Skip(text, "[")) {
      BERTH_ASSIGN(path.steps_.emplace_back(), ParseBracket(text));
      if (!Skip(text, "]")) return Invalid("expected ] before \"{}\"", text);
    } else if (text.starts_with("..")) {
      return Invalid("recursive descent is not supported");
    } else if (Skip(text, ".*")) {
      path.steps_.push_back({Step::Type::kAll});
    } else if (Skip(text, ".")) {
      path.steps_.push_back({.name = TakeUntil(text, ".[] |()")});
      if (path.steps_.back().name.empty()) path.steps_.pop_back();
    } else {
      return Invalid("expected . or [ before \"{}\"", text);
    }
  }
  if (path.steps_.empty()) return Invalid("the path names no field");
  return path;
}

Result<JsonPath> JsonPath::FromPointer(std::string_view pointer) {
  if (!Skip(pointer, "/")) return Invalid("a JSON pointer starts with /");
  JsonPath path;
  const std::vector<std::string> tokens = absl::StrSplit(std::string(pointer), '/');
  for (const std::string& token : tokens) {
    path.steps_.push_back({.name = absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}})});
  }
  return path;
}

Result<JsonPath::Step> JsonPath::ParseBracket(std::string_view& text) {
  if (Skip(text, "*") || text.starts_with(']')) return Step{Step::Type::kAll};
  if (Skip(text, "?(")) return ParseFilter(text);
  if (auto name = TakeQuoted(text)) return Step{.name = *std::move(name)};
  const std::string first = TakeUntil(text, ":]");
  if (!Skip(text, ":")) {
    if (!ToInteger(first)) return Invalid("\"{}\" is not an index", first);
    return Step{.name = first};
  }
  const std::string last = TakeUntil(text, "]");
  const Step slice{.type = Step::Type::kSlice, .from = ToInteger(first), .to = ToInteger(last)};
  if ((!first.empty() && !slice.from) || (!last.empty() && !slice.to)) {
    return Invalid("\"{}:{}\" is not a range", first, last);
  }
  return slice;
}

Result<JsonPath::Step> JsonPath::ParseFilter(std::string_view& text) {
  Step step{Step::Type::kFilter};
  SkipSpaces(text);
  if (!Skip(text, "@")) return Invalid("a filter starts with @");
  while (Skip(text, ".")) step.subject.push_back(TakeUntil(text, ".[ =!<>)"));
  SkipSpaces(text);
  for (const char* comparison : {"==", "!=", "<=", ">=", "<", ">"}) {
    if (!Skip(text, comparison)) continue;
    step.comparison = comparison;
    SkipSpaces(text);
    if (auto word = TakeQuoted(text)) {
      step.operand = *std::move(word);
    } else {
      BERTH_ASSIGN(step.operand, Within("a filter's value", Json::Parse(TakeUntil(text, " )"))));
    }
    break;
  }
  SkipSpaces(text);
  if (!Skip(text, ")")) return Invalid("expected ) before \"{}\"", text);
  return step;
}

bool JsonPath::Step::Selects(const Json& list, size_t index) const {
  const int64_t size = std::ssize(list.Items());
  const auto position = [&](int64_t given) { return given < 0 ? given + size : given; };
  if (type == Type::kAll) return true;
  if (type == Type::kName) return std::cmp_equal(index, position(ToInteger(name).value_or(size)));
  if (type == Type::kSlice) {
    return std::cmp_greater_equal(index, position(from.value_or(0))) &&
           std::cmp_less(index, position(to.value_or(size)));
  }
  const Json* value = &list.Items()[index];
  for (const std::string& member : subject) value = &(*value)[member];
  if (value->IsNull() || comparison.empty()) return !value->IsNull();
  const std::partial_ordering order = Compare(*value, operand);
  if (comparison == "!=") return !std::is_eq(order);
  return (std::is_eq(order) && comparison.back() == '=') ||
         (std::is_lt(order) && comparison.front() == '<') ||
         (std::is_gt(order) && comparison.front() == '>');
}

std::vector<const Json*> JsonPath::Find(const Json& root) const {
  std::vector<const Json*> found{&root};
  for (const Step& step : steps_) {
    for (const Json* parent : std::exchange(found, {})) {
      for (const auto& [key, value] : parent->Members()) {
        if (step.Selects(key) && !value.IsNull()) found.push_back(&value);
      }
      for (size_t i = 0; i < parent->Items().size(); ++i) {
        if (step.Selects(*parent, i)) found.push_back(&parent->Items()[i]);
      }
    }
  }
  return found;
}

void JsonPath::CopyFrom(size_t depth, const Json& source, Json& target) const {
  if (depth == steps_.size()) {
    target = source;
    return;
  }
  const Step& step = steps_[depth];
  std::vector<std::string> dropped;
  for (auto& [key, value] : target.Members()) {
    if (!step.Selects(key)) continue;
    CopyFrom(depth + 1, source[key], value);
    if (value.IsNull()) dropped.push_back(key);
  }
  for (const std::string& key : dropped) target.Erase(key);
  if (target.Items().empty()) return;

  Json kept = Json::Array();
  for (size_t i = 0; i < target.Items().size(); ++i) {
    Json item = target.Items()[i];
    if (step.Selects(target, i)) CopyFrom(depth + 1, Counterpart(source, item, i), item);
    if (!item.IsNull()) kept.Push(std::move(item));
  }
  target = std::move(kept);
}

}  // namespace berth::addon_agent
