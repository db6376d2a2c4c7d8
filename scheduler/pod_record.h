#pragma once

#include <string>

#include "api/object.h"
#include "api/pod.h"

namespace berth::scheduler {

// What the scheduler keeps of a pod.
struct PodRecord {
  static PodRecord Decode(const Json& object) {
    PodRecord record{api::DecodePod(object)};
    if (record.pod.node.empty()) {
      record.resource_version = object["metadata"]["resourceVersion"].Text();
      record.scheduled_condition = api::FindCondition(object, "PodScheduled");
    }
    return record;
  }

  engine::Pod pod;
  // Only while it has no node.
  std::string resource_version;
  Json scheduled_condition;
};

}  // namespace berth::scheduler
