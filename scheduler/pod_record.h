#pragma once

#include <memory>
#include <string>

#include "api/object.h"
#include "api/pod.h"
#include "kube/informer.h"
#include "scheduler/jobs/job_pod.h"

namespace berth::scheduler {

// What the scheduler keeps of a pod.
struct PodRecord {
  // The rest of the reference to pod.controller.
  struct Owner {
    std::string api_version;
    std::string uid;
  };

  // What its status says about why it waits.
  struct Report {
    Json scheduled_condition;
    std::string nominated_node;
  };

  static PodRecord Decode(const Json& object);

  engine::Pod pod;
  std::unique_ptr<const jobs::JobPod> of_job;  // Only if a Volcano Job owns it.
  std::string resource_version;                // Then too, or while it has no node.
  // Only while it has no node.
  std::unique_ptr<const Report> report;  // If there is any.
  std::unique_ptr<const Owner> owner;    // If it has one, and no PodGroup.
  // The key of its ServiceAccount, if it is labelled as Volcano's scheduler or controller.
  std::unique_ptr<const std::string> volcano_account;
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
