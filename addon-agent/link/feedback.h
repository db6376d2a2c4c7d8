// What a work's feedbackRules and conditionRules read from an object.
#pragma once

#include <vector>

#include "api/object.h"

namespace berth::addon_agent {

struct Feedback {
  Json values = Json::Array();  // As in a ManifestWork's statusFeedback.values.
  Status problem;               // The first rule that could not be followed.
};

Feedback ReadFeedback(const Json& rules, const Json& live);

// One condition for each type that the rules name.
std::vector<api::Condition> JudgeConditions(const Json& rules, const Json& live);

}  // namespace berth::addon_agent
