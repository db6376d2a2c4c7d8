#pragma once

#include <string>

#include "api/object.h"
#include "api/pod.h"
#include "kube/informer.h"

namespace berth::scheduler {

// What the scheduler keeps of a pod.
struct PodRecord {
  static PodRecord Decode(const Json& object) {
    PodRecord record{api::DecodePod(object)};
    if (record.pod.node.empty()) {
      record.resource_version = object["metadata"]["resourceVersion"].Text();
      record.scheduled_condition = api::FindCondition(object, "PodScheduled");
      record.nominated_node = object["status"]["nominatedNodeName"].Text();
    }
    return record;
  }

  engine::Pod pod;
  // Only while it has no node.
  std::string resource_version;
  Json scheduled_condition;
  std::string nominated_node;
};

using PodCache = kube::Informer<PodRecord>;

// The pod's record if, as far as the cache knows, it still waits for a node. Otherwise null.
inline PodCache::Pointer FindWaiting(const PodCache& pods, const engine::Pod& pod) {
  PodCache::Pointer record = pods.Get(pod.Key());
  return record && record->pod.uid == pod.uid && record->pod.node.empty() &&
                 !record->pod.terminating
             ? record
             : nullptr;
}

}  // namespace berth::scheduler
