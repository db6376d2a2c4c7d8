#include "api/common_fields.h"

#include <algorithm>
#include <array>

namespace berth::api {

using Operator = engine::Requirement::Operator;

engine::Quantities DecodeQuantities(const Json& list, Status& problem) {
  engine::Quantities quantities;
  for (const auto& [name, value] : list.Members()) {
    const Result<engine::Quantity> quantity = engine::Quantity::Parse(value.Text());
    if (quantity.ok()) {
      quantities.emplace(name, *quantity);
    } else {
      problem.Update(AtLine(value, Within(name, quantity.status())));
    }
  }
  return quantities;
}

Result<std::vector<engine::Requirement>> DecodeRequirements(const Json& expressions,
                                                            bool numeric_allowed) {
  // In the order of Operator.
  constexpr std::array<std::string_view, 6> kNames{"In",           "NotIn", "Exists",
                                                   "DoesNotExist", "Gt",    "Lt"};
  std::vector<engine::Requirement> requirements;
  for (const Json& expression : expressions.Items()) {
    const std::string& key = expression["key"].Text();
    const std::string& name = expression["operator"].Text();
    const auto index = std::ranges::find(kNames, name) - kNames.begin();
    if (index >= (numeric_allowed ? 6 : 4)) {
      return AtLine(expression,
                    Invalid("operator \"{}\" is not In, NotIn, Exists or DoesNotExist", name));
    }
    const auto op = static_cast<Operator>(index);
    const bool takes_values = op != Operator::kExists && op != Operator::kDoesNotExist;
    if (key.empty()) return AtLine(expression, Invalid("an expression has no key"));
    if (takes_values == expression["values"].Items().empty()) {
      return AtLine(expression,
                    Invalid("{} {} {} values", key, name, takes_values ? "needs" : "takes no"));
    }
    requirements.push_back({key, op, expression["values"].Strings()});
  }
  return requirements;
}

Result<engine::Selector> DecodeLabelSelector(const Json& selector) {
  engine::Selector decoded = engine::Selector::Equal(selector["matchLabels"].Map());
  BERTH_ASSIGN(auto expressions, DecodeRequirements(selector["matchExpressions"]));
  decoded.Require({std::move(expressions)});
  return decoded;
}

engine::Selector SelectorOrNothing(const Json& selector, Status& problem) {
  if (selector.IsNull()) return engine::Selector::Nothing();
  const Result<engine::Selector> decoded = DecodeLabelSelector(selector);
  problem.Update(decoded.status());
  return decoded.value_or(engine::Selector::Nothing());
}

Result<engine::Selector> DecodeNodeTerm(const Json& term) {
  engine::Selector selector;
  BERTH_ASSIGN(selector.labels, DecodeRequirements(term["matchExpressions"], true));
  BERTH_ASSIGN(selector.attributes, DecodeRequirements(term["matchFields"]));
  return selector == engine::Selector() ? engine::Selector::Nothing() : selector;
}

Result<std::vector<engine::Selector>> DecodeNodeSelector(const Json& selector) {
  std::vector<engine::Selector> terms;
  for (const Json& term : selector["nodeSelectorTerms"].Items()) {
    BERTH_ASSIGN(terms.emplace_back(), DecodeNodeTerm(term));
  }
  return terms;
}

StringMap DecodeAnnotations(const Json& object) {
  StringMap annotations;
  for (const auto& [key, value] : object["metadata"]["annotations"].Members()) {
    if (!key.starts_with("kubectl.kubernetes.io/")) annotations.emplace(key, value.Text());
  }
  return annotations;
}

std::optional<int64_t> ReadPriority(const Json& value) {
  const std::optional<int64_t> priority = value.Integer();
  return priority ? std::clamp<int64_t>(*priority, INT32_MIN, INT32_MAX) : priority;
}

size_t HashImage(const std::string& name) {
  const bool tagged = name.find_first_of(":@", name.rfind('/') + 1) != std::string::npos;
  return std::hash<std::string>()(tagged ? name : name + ":latest");
}

std::vector<engine::Taint> DecodeTaints(const Json& taints) {
  std::vector<engine::Taint> decoded;
  for (const Json& taint : taints.Items()) {
    decoded.push_back({taint["key"].Text(), taint["value"].Text(), taint["effect"].Text(),
                       ParseTime(taint["timeAdded"].Text()).value_or(Time())});
  }
  return decoded;
}

Result<std::vector<engine::Toleration>> DecodeTolerations(const Json& tolerations) {
  constexpr int64_t kLongestSeconds = int64_t{1} << 40;
  std::vector<engine::Toleration> decoded;
  for (const Json& item : tolerations.Items()) {
    engine::Toleration toleration{.key = item["key"].Text(), .effect = item["effect"].Text()};
    const std::string op = item["operator"].TextOr("Equal");
    if (op == "Equal") {
      if (toleration.key.empty())
        return Invalid("a toleration without a key needs operator Exists");
      toleration.value = item["value"].Text();
    } else if (op != "Exists") {
      return Invalid("toleration operator \"{}\" is neither Equal nor Exists", op);
    } else if (!item["value"].Empty()) {
      return Invalid("a toleration with operator Exists takes no value");
    }
    if (const auto seconds = item["tolerationSeconds"].Integer()) {
      toleration.lasts = std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, kLongestSeconds));
    }
    decoded.push_back(std::move(toleration));
  }
  return decoded;
}

}  // namespace berth::api
