// The kinds that decide where a pod's volumes let it run.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/selector.h"

namespace berth::engine {

// What a claim asks of a volume, and what a volume offers.
struct VolumeTraits {
  bool operator==(const VolumeTraits&) const = default;

  std::string storage_class;
  int64_t bytes = 0;
  std::vector<std::string> access_modes;
  std::string mode;
};

struct VolumeClaim {
  bool operator==(const VolumeClaim&) const = default;

  VolumeTraits traits;
  Selector selector;
  std::string volume;  // Set by hand or by the binding.
  bool bound = false;
  bool deleting = false;
  std::string selected_node;  // Where it is being provisioned.
  std::string owner_uid;
};

struct Volume {
  bool operator==(const Volume&) const = default;

  VolumeTraits traits;
  StringMap labels;
  std::vector<Selector> nodes;  // Any one must match, unless there are none.
  std::string claim;            // The key of the claim that it is bound to or kept for.
  bool available = false;
  std::string driver;
};

struct StorageClass {
  bool operator==(const StorageClass&) const = default;

  std::string provisioner;  // Empty if it cannot provision.
  bool waits_for_consumer = false;
  std::vector<Selector> nodes;
};

struct CsiNode {
  bool operator==(const CsiNode&) const = default;

  std::map<std::string, int64_t> attach_limits;  // By driver.
};

struct CsiDriver {
  bool operator==(const CsiDriver&) const = default;

  bool reports_capacity = false;
};

struct StorageCapacity {
  bool operator==(const StorageCapacity&) const = default;

  std::string storage_class;
  Selector nodes;
  int64_t largest_volume = 0;
};

}  // namespace berth::engine
