#include "engine/taint.h"

#include <algorithm>

namespace berth::engine {

std::string Taint::ToString() const {
  return key + (value.empty() ? "" : "=" + value) + ":" + effect;
}

Time ToleratedUntil(std::span<const Toleration> tolerations, const Taint& taint) {
  Time until = Time::min();
  for (const Toleration& toleration : tolerations) {
    if ((toleration.key.empty() || toleration.key == taint.key) &&
        (toleration.effect.empty() || toleration.effect == taint.effect) &&
        (!toleration.value || *toleration.value == taint.value)) {
      until = std::max(until, toleration.lasts ? taint.added + *toleration.lasts : Time::max());
    }
  }
  return until;
}

}  // namespace berth::engine
