// A Placement's PlacementDecision objects.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "hub/caches.h"

namespace berth::engine {
struct Award;
struct Placement;
}  // namespace berth::engine

namespace berth::hub {

// The key of the Placement that a PlacementDecision belongs to.
std::string PlacementKeyOf(const Json& page);

// The clusters in a Placement's stored decisions.
std::set<std::string> StoredSelection(const Cache& decisions, const std::string& placement_key);

// The scores and bookings in them. A booking that was made under another digest counts as never
// reserved.
engine::Award StoredAward(const Cache& decisions, const Json& placement, const std::string& digest);

// Makes the stored decisions say what the award does, and returns the Placement's
// status.decisionGroups. A cluster that stays selected is on some page after every write.
Result<Json> WritePages(kube::Client& client, const Cache& decisions, const Json& placement,
                        const engine::Placement& spec, const engine::Award& award);

// Deletes the pages that a Placement owns.
Status DeletePages(kube::Client& client, const Cache& decisions, const std::string& placement_key);

}  // namespace berth::hub
