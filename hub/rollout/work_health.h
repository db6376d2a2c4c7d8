// Whether what a ManifestWork delivered really runs.
#pragma once

#include <string>

#include "api/object.h"
#include "hub/rollout/plan.h"

namespace berth::hub::rollout {

// Adds the feedback rules that JudgeWork reads, for each Deployment, DaemonSet and StatefulSet.
void AddProbes(Json& work_spec);

// Adds a feedback rule for one of a work's manifests, beside any that it has.
void AddFeedbackRule(Json& work_spec, const Json& manifest, const api::Kind& kind,
                     const Json& rule);

// The values that the link reported for one of a work's manifests, by name.
Json FeedbackOf(const Json& work, const Json& manifest);

// The work's condition, or null if it is about an earlier generation.
const Json& CurrentCondition(const Json& work, std::string_view type);

struct Health {
  // Whether it serves, in any version.
  api::Condition available;
  // Whether this generation has replaced the last one, and if not, why.
  Stage stage = Stage::kProgressing;
  std::string why;
};

Health JudgeWork(const Json& work);

}  // namespace berth::hub::rollout
