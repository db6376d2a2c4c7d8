#include "scheduler/cluster_watch.h"

#include "base/log.h"
#include "scheduler/ownership.h"

namespace berth::scheduler {
namespace {

Json StatusHolderOf(const api::Kind& kind, const Json& object) {
  if (&kind != &api::kPodGroup && &kind != &api::kQueue) return {};
  Json holder = api::NewObject(kind, api::Namespace(object), api::Name(object));
  Json& metadata = holder.At("metadata");
  for (const char* field : {"resourceVersion", "uid"})
    metadata.At(field) = object["metadata"][field];
  if (&kind == &api::kQueue) metadata.At("generation") = api::Generation(object);
  if (const Json& owner = ControllerOf(object); IsVolcanoJob(owner))
    metadata.At("ownerReferences").Push(owner);
  if (!api::Annotation(object, kOwnerGangMark).empty())
    metadata.At("annotations").At(kOwnerGangMark) = "true";
  holder.At("status") = object["status"];
  return holder;
}

}  // namespace

ClusterWatch::ClusterWatch(kube::Client& client, kube::EventFeed& events,
                           engine::ClusterState& state, const engine::Stores& stores,
                           Withholder withholds)
    : withholds_(std::move(withholds)), pods_(client, {api::kPod}, PodRecord::Decode) {
  events.Follow(pods_, [this, &state](const PodRecord& record, const auto& after) {
    const bool shown = !withholds_(record, after) && after;
    state.SetPod(record.pod.Key(), shown ? engine::PodPointer(after, &after->pod) : nullptr);
  });
  for (const api::Feed& feed : api::Feeds()) {
    if (&feed.kind == &api::kPod || !feed.is_read_by(stores)) continue;
    const auto decode = [&feed](const Json& object) {
      Status problem;
      Record record{api::Key(object), feed.decode(object, problem),
                    StatusHolderOf(feed.kind, object)};
      if (!problem.ok()) log::Warn("{} {}: {}", feed.kind.name, record.key, Message(problem));
      return record;
    };
    auto& informer = others_[feed.kind.name] = std::make_unique<Cache>(
        client, kube::Subscription{.kind = feed.kind, .optional = feed.optional}, decode);
    events.Follow(*informer, [&state, &feed](const Record& record, const auto& after) {
      feed.apply(state, record.key, after ? after->decoded : nullptr);
    });
  }
}

std::vector<kube::InformerBase*> ClusterWatch::informers() {
  std::vector<kube::InformerBase*> all{&pods_};
  for (const auto& [kind, informer] : others_) all.push_back(informer.get());
  return all;
}

Json ClusterWatch::StatusHolder(const api::Kind& kind, const std::string& key) const {
  const auto record = of(kind).Get(key);
  return record ? record->status_holder : Json();
}

}  // namespace berth::scheduler
