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
      problem.Update(Within(name, quantity.status()));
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
      return Invalid("operator \"{}\" is not In, NotIn, Exists or DoesNotExist", name);
    }
    const auto op = static_cast<Operator>(index);
    const bool takes_values = op != Operator::kExists && op != Operator::kDoesNotExist;
    if (key.empty()) return Invalid("an expression has no key");
    if (takes_values == expression["values"].Items().empty()) {
      return Invalid("{} {} {} values", key, name, takes_values ? "needs" : "takes no");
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
