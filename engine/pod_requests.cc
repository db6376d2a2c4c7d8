#include "engine/pod_requests.h"

#include <algorithm>

namespace berth::engine {
namespace {

void AddTo(Quantities& sum, const Quantities& more) {
  for (const auto& [name, quantity] : more) sum[name] += quantity;
}

}  // namespace

void RaiseTo(Quantities& quantities, const Quantities& floor) {
  for (const auto& [name, least] : floor) quantities[name] = std::max(quantities[name], least);
}

Resources PodRequests(const PodResourceSpec& spec) {
  Quantities running;
  Quantities starting_peak;
  for (const InitContainer& init : spec.init_containers) {
    Quantities while_it_runs = running;
    AddTo(while_it_runs, init.requests);
    RaiseTo(starting_peak, while_it_runs);
    if (init.sidecar) running = std::move(while_it_runs);
  }
  for (const Quantities& container : spec.containers) AddTo(running, container);
  RaiseTo(running, starting_peak);
  for (const auto& [name, quantity] : spec.pod_level) running[name] = quantity;
  AddTo(running, spec.overhead);

  Resources counted = Count(running);
  counted[kPods] = 1;
  return counted;
}

}  // namespace berth::engine
