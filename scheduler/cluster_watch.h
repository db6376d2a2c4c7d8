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
  // An object of any kind but Pod.
  struct Record {
    template <class T>
    const T& As() const {
      return *static_cast<const T*>(decoded.get());
    }

    std::string key;
    api::Feed::Decoded decoded;
    // A PodGroup or a Queue with its name, UID, version and status. Also a Queue's generation,
    // and a PodGroup's kOwnerGangMark or the reference to its Volcano Job.
    Json status_holder;
  };
  using Cache = kube::Informer<Record>;

  // Whether to keep a pod from the state for now. `after` is null once the pod is deleted.
  using Withholder = std::function<bool(const PodRecord& subject, const PodCache::Pointer& after)>;

  ClusterWatch(kube::Client& client, kube::EventFeed& events, engine::ClusterState& state,
               const engine::Stores& stores, Withholder withholds);

  std::vector<kube::InformerBase*> informers();

  PodCache& pods() { return pods_; }
  const PodCache& pods() const { return pods_; }
  // Every profile reads PodGroups, Queues and PriorityClasses.
  Cache& of(const api::Kind& kind) const { return *others_.at(kind.name); }
  // Null if there is no such object.
  Json StatusHolder(const api::Kind& kind, const std::string& key) const;

 private:
  const Withholder withholds_;
  PodCache pods_;
  std::map<std::string, std::unique_ptr<Cache>> others_;  // By kind.
};

}  // namespace berth::scheduler
