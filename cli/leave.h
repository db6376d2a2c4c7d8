// `berth leave`: removes the link from a managed cluster.
#pragma once

#include <cstdint>

#include "kube/client.h"

namespace berth::cli {

// What becomes of the objects that the hub has delivered, if there are any left.
enum class Leftovers : uint8_t { kRefuse, kKeep, kRemove };

// Prints each step. It can be repeated if it is cut short.
Status Leave(kube::Client& client, Leftovers leftovers);

}  // namespace berth::cli
