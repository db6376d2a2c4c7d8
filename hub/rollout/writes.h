// What a rollout writes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hub/caches.h"

namespace berth::hub::rollout {

// A ManifestWork's spec. The server adds defaults, so it is known by the hash of what was sent.
class WorkSpec {
 public:
  explicit WorkSpec(Json spec);

  // Whether Write gave `work` this spec, and nobody has edited it since.
  bool IsIn(const Json& work) const;

  // Gives `present`, or a new work, this spec and the labels, annotations and owners of `frame`.
  // Writes nothing if it has them already.
  Result<ObjectPointer> Write(kube::Client& client, const Json& frame,
                              const ObjectPointer& present) const;

  static bool WroteSome(const Json& work);

 private:
  std::string Stamp(int64_t generation) const;

  Json spec_;
  std::string hash_;
};

// Whether the server turned a write down, and will again until someone mends the cause.
bool IsRefusal(const Status& status);

using Writes = std::vector<std::function<Status()>>;

// Adds the write that gives `object` the labels and annotations of `metadata`, unless it has them.
// A null value removes one.
void Mark(kube::Client& client, const api::Kind& kind, const ObjectPointer& object,
          const Json& metadata, Writes& writes);

// Makes several writes at a time, and all of them whichever fail. Returns the first failure.
Status RunAll(const Writes& writes);

}  // namespace berth::hub::rollout
