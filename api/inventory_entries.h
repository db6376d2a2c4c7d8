// Between the entries of an inventory and the engine's types.
#pragma once

#include "api/inventory.pb.h"
#include "engine/fleet/cluster_report.h"

namespace berth::api {

using AmountList = google::protobuf::RepeatedPtrField<v1::Amount>;

void EncodeAmounts(const engine::Resources& resources, AmountList& list);
// Leaves out what is not positive.
engine::Resources DecodeAmounts(const AmountList& list);

v1::NodeEntry EncodeNodeEntry(const StringMap& labels, const engine::NodeKind& kind);
std::pair<StringMap, engine::NodeKind> DecodeNodeEntry(const v1::NodeEntry& entry);

v1::LoadEntry EncodeLoadEntry(const engine::NodeLoad& load);
engine::NodeLoad DecodeLoadEntry(const v1::LoadEntry& entry);

v1::ClaimEntry EncodeClaimEntry(const engine::ClaimedPods& pods);
engine::ClaimedPods DecodeClaimEntry(const v1::ClaimEntry& entry);

Result<engine::WaitingJob> DecodeWaitingEntry(const v1::WaitingEntry& entry);

}  // namespace berth::api
