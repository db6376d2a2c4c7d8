#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "api/fleet.pb.h"
#include "kube/client.h"

namespace berth::addon_agent {

// Where an agent's inventory goes. After a failure it needs the whole inventory again.
class Destination {
 public:
  virtual ~Destination() = default;
  virtual Status Send(const v1::InventoryUpdate& update) = 0;
};

// A Berth hub, with the credentials that the link keeps. An empty address means the link's.
std::unique_ptr<Destination> ToBerthHub(kube::Client& local, std::string cluster,
                                        std::string address, std::stop_token stop);

// The cluster's AddOnPlacementScore, written straight to the hub's API server.
std::unique_ptr<Destination> ToScoreObject(const kube::Config& hub, std::string cluster);

}  // namespace berth::addon_agent
