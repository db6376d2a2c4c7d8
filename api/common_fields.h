// Fields that several kinds share.
#pragma once

#include <vector>

#include "base/json.h"
#include "engine/resources.h"
#include "engine/selector.h"
#include "engine/taint.h"

namespace berth::api {

// Keeps the quantities that are valid, and puts the first that is not into `problem`.
engine::Quantities DecodeQuantities(const Json& list, Status& problem);

// A list of {key, operator, values}. Gt and Lt are for nodes only.
Result<std::vector<engine::Requirement>> DecodeRequirements(const Json& expressions,
                                                            bool numeric_allowed = false);

// {matchLabels, matchExpressions}. An absent one matches everything.
Result<engine::Selector> DecodeLabelSelector(const Json& selector);

// For the kinds in which an absent selector matches nothing. So does a wrong one.
engine::Selector SelectorOrNothing(const Json& selector, Status& problem);

// {matchExpressions, matchFields}. An empty one matches nothing.
Result<engine::Selector> DecodeNodeTerm(const Json& term);
// {nodeSelectorTerms}
Result<std::vector<engine::Selector>> DecodeNodeSelector(const Json& selector);

// Without kubectl's, which hold a copy of the whole object.
StringMap DecodeAnnotations(const Json& object);

// Within 32 bits, as the API server keeps it.
std::optional<int64_t> ReadPriority(const Json& value);

size_t HashImage(const std::string& name);

std::vector<engine::Taint> DecodeTaints(const Json& taints);
Result<std::vector<engine::Toleration>> DecodeTolerations(const Json& tolerations);

}  // namespace berth::api
