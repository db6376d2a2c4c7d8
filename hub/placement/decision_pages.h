// A Placement's PlacementDecision objects.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/fleet/decision.h"
#include "hub/caches.h"

namespace berth::hub {

// The key of the Placement that a PlacementDecision belongs to.
std::string PlacementKeyOf(const Json& page);

// The clusters in a Placement's stored decisions.
std::set<std::string> StoredSelection(const Cache& decisions, const std::string& placement_key);

// Makes the stored decisions say `groups`, and returns the Placement's status.decisionGroups.
Result<Json> WritePages(kube::Client& client, const Cache& decisions, const Json& placement,
                        const std::vector<engine::DecisionGroup>& groups);

// Deletes the pages that a Placement owns, other than `kept`.
Status DeletePages(kube::Client& client, const Cache& decisions, const std::string& placement_key,
                   const std::set<std::string>& kept = {});

}  // namespace berth::hub
