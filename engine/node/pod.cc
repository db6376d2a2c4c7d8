#include "engine/node/pod.h"

#include <absl/hash/hash.h>

namespace berth::engine {

size_t PodShapeHash::operator()(const PodShape& shape) const {
  size_t hash = absl::HashOf(shape.requests, shape.container_devices, shape.device_options);
  const auto add = [&](const Selector& selector) {
    for (const Requirement& label : selector.labels) hash = absl::HashOf(hash, label.values);
    for (const Requirement& field : selector.attributes) hash = absl::HashOf(hash, field.values);
  };
  for (const Selector& selector : shape.selectors) add(selector);
  for (const NodePreference& preference : shape.preferences) add(preference.selector);
  for (const Toleration& toleration : shape.tolerations)
    hash = absl::HashOf(hash, toleration.key, toleration.value);
  for (const HostPort& port : shape.host_ports) hash = absl::HashOf(hash, port.port);
  return hash;
}

bool Pod::Tolerates(const Taint& taint) const {
  return ToleratedUntil(shape.tolerations, taint) != Time::min();
}

bool Pod::IsBarredBy(const Taint& taint, const Node& /*node*/) const {
  return taint.effect != "PreferNoSchedule" && !Tolerates(taint);
}

}  // namespace berth::engine
