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

using ObjectVisitor = std::function<void(const api::Feed&, const Json&)>;

// Reads as ReadDocuments does, and fills in what an API server would. Kinds that the scheduler does
// not read are skipped, and named on standard error. `also` is shown each of the others.
Result<std::vector<InputObject>> ReadObjectFiles(const std::vector<std::string>& paths, Time now,
                                                 const ObjectVisitor& also = nullptr);

}  // namespace berth::cli
