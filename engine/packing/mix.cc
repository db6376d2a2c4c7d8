#include "engine/packing/mix.h"

#include <algorithm>

namespace berth::engine {

void Mix::Observe(const PodShape& shape) {
  for (size_t i = 0; i < accelerators_.size(); ++i) {
    const CardRequest request = accelerators_[i].RequestOf(shape);
    if (request.cards <= 0) continue;
    Window& window = windows_[i];
    if (window.samples.size() < kWindow) window.samples.emplace_back();
    window.samples[window.seen++ % kWindow] = {request, AmountOf(shape.requests, kCpu),
                                               AmountOf(shape.requests, kMemory)};
    if (window.seen < window.next_edition_at) continue;
    window.next_edition_at += std::min<uint64_t>(window.seen, kWindow / 2);
    ++edition_;
  }
}

}  // namespace berth::engine
