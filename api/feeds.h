#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "api/kinds.h"
#include "base/json.h"
#include "engine/batch/cluster_state.h"

namespace berth::api {

// How objects of one kind get into a scheduler's state, from a server and from files alike.
struct Feed {
  using Decoded = std::shared_ptr<const void>;

  const Kind& kind;
  bool namespaced = false;
  bool optional = false;  // A cluster may not serve it.
  std::function<bool(const engine::Stores&)> is_read_by;
  // Makes the best of a faulty object, and puts the fault into `problem`.
  std::function<Decoded(const Json& object, Status& problem)> decode;
  // Null removes.
  std::function<void(engine::ClusterState&, const std::string& key, const Decoded&)> apply;
};

// Every kind that some configuration reads.
const std::vector<Feed>& Feeds();

}  // namespace berth::api
