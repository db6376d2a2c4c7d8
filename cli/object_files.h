// Kubernetes objects from users' files.
#pragma once

#include <string>
#include <vector>

#include "api/feeds.h"
#include "base/time.h"

namespace berth::cli {

struct InputObject {
  // Null if it is of another kind.
  engine::PodPointer AsPod() const {
    return &feed->kind == &api::kPod ? std::static_pointer_cast<const engine::Pod>(decoded)
                                     : nullptr;
  }

  const api::Feed* feed = nullptr;
  std::string key;
  api::Feed::Decoded decoded;
};

// Reads files, the YAML and JSON files of folders, and "-" for standard input, in order. Lists are
// unwrapped, and what an API server would fill in is filled in. Kinds that the scheduler does not
// read are skipped, and named on standard error.
Result<std::vector<InputObject>> ReadObjectFiles(const std::vector<std::string>& paths, Time now);

}  // namespace berth::cli
