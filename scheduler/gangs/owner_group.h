// The PodGroup that Volcano's annotations ask for, on a pod or on its controller.
#pragma once

#include "scheduler/pod_record.h"

namespace berth::scheduler::gangs {

inline constexpr const char* kGroupPrefix = "podgroup-";

// These are for a record that has an `owner`.

// The owner's kind, if its annotations count. Otherwise null.
const api::Kind* AnnotatedKindOf(const PodRecord& record);
std::string GroupKeyOf(const PodRecord& record);

// Null if each pod stands alone. `owner` may be null.
Result<Json> GroupOf(const PodRecord& record, const Json& owner);

}  // namespace berth::scheduler::gangs
