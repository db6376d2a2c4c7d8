#include "engine/selector.h"

#include <absl/strings/numbers.h>

#include <algorithm>

namespace berth::engine {

bool Requirement::Accepts(const std::string* value) const {
  switch (op) {
    case Operator::kIn:
    case Operator::kNotIn:
      return (value && std::ranges::find(values, *value) != values.end()) == (op == Operator::kIn);
    case Operator::kExists:
      return value != nullptr;
    case Operator::kDoesNotExist:
      return value == nullptr;
    case Operator::kGreater:
    case Operator::kLess:
      break;
  }
  int64_t number = 0;
  int64_t bound = 0;
  return value && values.size() == 1 && absl::SimpleAtoi(*value, &number) &&
         absl::SimpleAtoi(values.front(), &bound) &&
         (op == Operator::kGreater ? number > bound : number < bound);
}

Selector Selector::Equal(const StringMap& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) {
    selector.labels.push_back({key, Requirement::Operator::kIn, {value}});
  }
  return selector;
}

Selector Selector::Nothing() { return {.labels = {{.op = Requirement::Operator::kIn}}}; }

bool Selector::Matches(const StringMap& subject_labels) const {
  return std::ranges::all_of(labels, [&](const Requirement& requirement) {
    const auto found = subject_labels.find(requirement.key);
    return requirement.Accepts(found == subject_labels.end() ? nullptr : &found->second);
  });
}

void Selector::Require(const Selector& more) {
  labels.insert(labels.end(), more.labels.begin(), more.labels.end());
  attributes.insert(attributes.end(), more.attributes.begin(), more.attributes.end());
}

}  // namespace berth::engine
