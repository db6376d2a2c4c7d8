#include "addon-agent/agent/observation.h"

#include "api/object.h"
#include "api/read_fields.h"

namespace berth::addon_agent {

std::vector<const api::Feed*> Observation::Feeds() {
  const std::set<const api::Kind*> kinds{&api::kNode,     &api::kPod,       &api::kPodGroup,
                                         &api::kQueue,    &api::kHyperNode, &api::kPriorityClass,
                                         &api::kNamespace};
  std::vector<const api::Feed*> feeds;
  for (const api::Feed& feed : api::Feeds()) {
    if (kinds.contains(&feed.kind)) feeds.push_back(&feed);
  }
  return feeds;
}

Observation Observation::Of(const api::Feed& feed, const Json& object) {
  Status shows_as_obstacle;
  Observation seen{&feed, api::Key(object), feed.decode(object, shows_as_obstacle)};
  if (&feed.kind == &api::kNode || &feed.kind == &api::kNamespace ||
      (&feed.kind == &api::kPod && !object["spec"]["nodeName"].Empty())) {
    return seen;
  }
  Json kept = api::KeepReadFields(feed.kind, object);
  // It changes with every new explanation, which is no news to the hub.
  if (&feed.kind == &api::kPod) kept.Erase("status");
  kept.At("metadata").Erase("generation");
  seen.json = kept.Dump();
  return seen;
}

}  // namespace berth::addon_agent
