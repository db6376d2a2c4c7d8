#pragma once

#include <string>
#include <vector>

#include "api/feeds.h"

namespace berth::addon_agent {

// An object as the agent keeps it.
struct Observation {
  // Of the kinds that bear on an inventory.
  static std::vector<const api::Feed*> Feeds();
  static Observation Of(const api::Feed& feed, const Json& object);

  const api::Feed* feed = nullptr;
  std::string key;
  api::Feed::Decoded decoded;  // Null once it is deleted.
  // The fields that the scheduler reads, for the objects that the hub may need whole.
  std::string json;
};

}  // namespace berth::addon_agent
