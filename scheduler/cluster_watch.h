#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/feeds.h"
#include "kube/event_feed.h"
#include "scheduler/pod_record.h"

namespace berth::scheduler {

// The informers that keep a ClusterState current: one for each kind that its profile reads.
class ClusterWatch {
 public:
  ClusterWatch(kube::Client& client, kube::EventFeed& events, engine::ClusterState& state,
               const engine::Stores& stores);

  std::vector<kube::InformerBase*> informers();

  const PodCache& pods() const { return pods_; }
  // A PodGroup or a Queue, with its name, version and status. Null if there is none.
  Json StatusHolder(const api::Kind& kind, const std::string& key) const;

 private:
  struct Record {
    std::string key;
    api::Feed::Decoded decoded;
    Json status_holder;
  };

  PodCache pods_;
  std::map<std::string, std::unique_ptr<kube::Informer<Record>>> others_;  // By kind.
};

}  // namespace berth::scheduler
