#include "engine/node/pod.h"

#include <absl/hash/hash.h>

namespace berth::engine {

size_t PodShapeHash::operator()(const PodShape& shape) const {
  size_t hash = absl::HashOf(shape.requests, shape.tolerations.size(), shape.preferences.size());
  for (const Selector& selector : shape.selectors) {
    for (const Requirement& label : selector.labels) hash = absl::HashOf(hash, label.values);
    for (const Requirement& field : selector.attributes) hash = absl::HashOf(hash, field.values);
  }
  return hash;
}

bool Pod::Tolerates(const Taint& taint) const {
  return ToleratedUntil(shape.tolerations, taint) != Time::min();
}

bool Pod::IsBarredBy(const Taint& taint, const Node& /*node*/) const {
  return taint.effect != "PreferNoSchedule" && !Tolerates(taint);
}

}  // namespace berth::engine
