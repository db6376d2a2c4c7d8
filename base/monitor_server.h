#pragma once

#include <memory>
#include <string>

#include "base/monitor.h"
#include "base/status.h"

namespace berth {

// Serves /healthz, /readyz and /metrics for as long as it lives.
class MonitorServer {
 public:
  // `address` is HOST:PORT. An empty host means every interface.
  static Result<std::unique_ptr<MonitorServer>> Start(const std::string& address,
                                                      const Monitor& monitor);
  virtual ~MonitorServer() = default;
};

}  // namespace berth
