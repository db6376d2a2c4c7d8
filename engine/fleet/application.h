// A workload's request for clusters, and what it has been given.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/fleet/decision.h"
#include "engine/fleet/workload.h"

namespace berth::engine {

// A workload's standing in one cluster. It is stored, so that it outlasts the hub.
struct Booking {
  bool operator==(const Booking&) const = default;

  // When its room stops being reserved. The least time if none ever was.
  Time until = Time::min();
  bool started = false;  // Some of its pods have had a node there.
  // Pods with its label that had finished there before it came.
  int64_t finished_before = INT64_MAX;
};
using Bookings = std::map<std::string, Booking>;  // By cluster.

struct Application {
  struct Bar {
    std::string cause;  // The words that follow "3 clusters".
    Time until = Time::max();
  };

  std::string ns;
  std::string claim;   // The key that its pods are labelled with.
  std::string digest;  // Differs for a workload that needs room of its own.
  std::shared_ptr<const Workload> workload;
  Placement placement;
  Time since;
  Duration hold = 5min;
  // Its owner takes it out of a cluster. The dispatcher never does.
  bool pinned = false;
  std::map<std::string, Bar> barred;  // By cluster.
};

// Where an application stands.
struct Award {
  bool operator==(const Award&) const = default;

  std::string digest;
  Status problem;  // With its cluster sets.
  Decision decision;
  Bookings bookings;
};

}  // namespace berth::engine
