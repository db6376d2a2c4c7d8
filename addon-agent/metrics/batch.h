// Batch resources: the part of a node that work of higher priority leaves unused.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "addon-agent/metrics/batch_settings.h"
#include "addon-agent/metrics/measurement.h"
#include "engine/node/pod.h"

namespace berth::addon_agent {

using PodsByKey = std::map<std::string, engine::PodPointer>;

// The node with only the fields that the functions here, and BatchSettings, read.
Json KeepBatchFields(const Json& node);

// Before third parties' allocations. `pods` are the node's that have not finished.
engine::Compute BatchAllocatable(const Json& node, const BatchSettings& settings,
                                 const Measurement& measured, const PodsByKey& pods);

// Merge patches for the node's status, or null if none is due. Only what Berth offered is
// withdrawn, since other programs publish the same names.
Json OfferPatch(const Json& node, const BatchSettings& settings, const engine::Compute& allocatable,
                Time now);
Json WithdrawalPatch(const Json& node);

}  // namespace berth::addon_agent
