#pragma once

#include <memory>

#include "engine/node/node_table.h"
#include "engine/plugin.h"

namespace berth::engine {

// Scores the emptied nodes by how near each is, in the `real` table, to having a pod's room. It
// outweighs every other scorer.
std::unique_ptr<Scorer<Node>> MakeNearnessScorer(const NodeTable& real);

}  // namespace berth::engine
