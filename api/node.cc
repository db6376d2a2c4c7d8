#include "api/node.h"

#include <algorithm>

#include "api/common_fields.h"
#include "api/object.h"

namespace berth::api {

engine::Node DecodeNode(const Json& object) {
  Status ignored;  // A negative amount counts as none.
  engine::Node node{
      .name = Name(object),
      .labels = object["metadata"]["labels"].Map(),
      .attributes = {{"metadata.name", Name(object)}},
      .taints = DecodeTaints(object["spec"]["taints"]),
      .allocatable = engine::Count(DecodeQuantities(object["status"]["allocatable"], ignored)),
      .device_capacity = engine::Count(DecodeQuantities(object["status"]["capacity"], ignored)),
      .annotations = DecodeAnnotations(object)};
  // A card that is only unhealthy is missing from the allocatable, but keeps its index.
  node.device_capacity.insert(node.allocatable.begin(), node.allocatable.end());
  std::erase_if(node.device_capacity,
                [](const auto& entry) { return entry.first.find('/') == std::string::npos; });
  for (const Json& image : object["status"]["images"].Items()) {
    for (const Json& name : image["names"].Items())
      node.images.emplace_back(HashImage(name.Text()), image["sizeBytes"].Integer().value_or(0));
  }
  std::ranges::sort(node.images);

  // Kubernetes adds these taints too, but only a moment later.
  const auto unusable = [&](const std::string& key) {
    node.usable = false;
    if (std::ranges::none_of(node.taints, [&](const engine::Taint& taint) {
          return taint.key == key && taint.effect == "NoSchedule";
        })) {
      node.taints.push_back({.key = key, .effect = "NoSchedule", .implied = true});
    }
  };
  if (object["spec"]["unschedulable"].IsTrue()) unusable("node.kubernetes.io/unschedulable");
  if (const std::string& ready = FindCondition(object, "Ready")["status"].Text(); ready != "True") {
    unusable(ready == "Unknown" ? "node.kubernetes.io/unreachable"
                                : "node.kubernetes.io/not-ready");
  }
  return node;
}

}  // namespace berth::api
