#pragma once

#include <memory>
#include <string>

#include "base/http_server.h"
#include "base/monitor.h"

namespace berth {

// Serves /healthz, /readyz and /metrics.
Result<std::unique_ptr<HttpServer>> ServeMonitor(const std::string& address,
                                                 const Monitor& monitor);

}  // namespace berth
