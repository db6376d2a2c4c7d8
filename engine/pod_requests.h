// What a pod asks of its node, as the kubelet counts it.
#pragma once

#include <vector>

#include "engine/resources.h"

namespace berth::engine {

struct InitContainer {
  Quantities requests;
  bool sidecar = false;  // It keeps running beside everything that starts after it.
};

struct PodResourceSpec {
  std::vector<InitContainer> init_containers;
  std::vector<Quantities> containers;
  Quantities pod_level;
  Quantities overhead;
};

// Includes the one place that the pod takes among the node's `pods`.
Resources PodRequests(const PodResourceSpec& spec);

// Raises each of `quantities` to at least its value in `floor`.
void RaiseTo(Quantities& quantities, const Quantities& floor);

}  // namespace berth::engine
