#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/monitor.h"
#include "hub/delivery/work_controller.h"
#include "hub/registration/registrar.h"
#include "hub/registry/cluster_controller.h"
#include "hub/registry/enrolment.h"
#include "hub/registry/inventories.h"

namespace berth::hub {

// Serves the links and agents, over gRPC with mutual TLS, for as long as it lives.
class FleetServer {
 public:
  // What manages the clusters, where OCM does not.
  struct Management {
    ClusterController& clusters;
    WorkController& works;
    Registrar& registrar;
  };
  struct Parts {
    Enrolment& enrolment;
    Inventories& inventories;
    Monitor& monitor;
    std::optional<Management> management;
    std::vector<grpc::Service*> other_services;
  };

  static Result<std::unique_ptr<FleetServer>> Start(const std::string& address, const Parts& parts);
  virtual ~FleetServer() = default;
};

}  // namespace berth::hub
