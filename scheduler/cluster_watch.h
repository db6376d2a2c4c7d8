#pragma once

#include <vector>

#include "engine/batch/cluster_state.h"
#include "kube/event_feed.h"
#include "scheduler/pod_record.h"

namespace berth::scheduler {

// The informers that keep a ClusterState current, through a feed.
class ClusterWatch {
 public:
  ClusterWatch(kube::Client& client, kube::EventFeed& feed, engine::ClusterState& state);

  std::vector<kube::InformerBase*> informers() {
    return {&pods_, &nodes_, &groups_, &priority_classes_, &namespaces_};
  }

  const kube::Informer<PodRecord>& pods() const { return pods_; }

 private:
  kube::Informer<PodRecord> pods_;
  kube::Informer<engine::Node> nodes_;
  kube::Informer<engine::PodGroup> groups_;
  kube::Informer<Json> priority_classes_;
  kube::Informer<Json> namespaces_;
};

}  // namespace berth::scheduler
