// The kinds behind pods' claims. The first fault in one is put into `problem`.
#pragma once

#include "base/json.h"
#include "engine/node/objects.h"
#include "engine/node/storage.h"

namespace berth::api {

inline constexpr const char* kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";

engine::VolumeClaim DecodeVolumeClaim(const Json& object, Status& problem);
engine::Volume DecodeVolume(const Json& object, Status& problem);
engine::StorageClass DecodeStorageClass(const Json& object, Status& problem);
engine::CsiNode DecodeCsiNode(const Json& object, Status& problem);
engine::CsiDriver DecodeCsiDriver(const Json& object, Status& problem);
engine::StorageCapacity DecodeStorageCapacity(const Json& object, Status& problem);
engine::ResourceClaim DecodeResourceClaim(const Json& object, Status& problem);

}  // namespace berth::api
