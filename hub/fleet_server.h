#pragma once

#include <memory>
#include <string>

#include "base/monitor.h"
#include "hub/delivery/work_controller.h"
#include "hub/registry/cluster_controller.h"
#include "hub/registry/enrolment.h"
#include "hub/registry/inventories.h"

namespace berth::hub {

// Serves the links and agents, over gRPC with mutual TLS, for as long as it lives.
class FleetServer {
 public:
  struct Parts {
    Enrolment& enrolment;
    ClusterController& clusters;
    WorkController& works;
    Inventories& inventories;
    Monitor& monitor;
  };

  static Result<std::unique_ptr<FleetServer>> Start(const std::string& address, const Parts& parts);
  virtual ~FleetServer() = default;
};

}  // namespace berth::hub
