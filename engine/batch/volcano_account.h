#pragma once

namespace berth::engine {

// A ServiceAccount under which Volcano's scheduler or controllers run. Only the API server can
// vouch for one, so whoever fills this store must ask it.
struct VolcanoAccount {
  bool operator==(const VolcanoAccount&) const = default;
};

}  // namespace berth::engine
