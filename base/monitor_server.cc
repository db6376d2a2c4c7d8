#include "base/monitor_server.h"

#include <prometheus/text_serializer.h>

namespace berth {

Result<std::unique_ptr<HttpServer>> ServeMonitor(const std::string& address,
                                                 const Monitor& monitor) {
  return HttpServer::Start(address, [&monitor](const HttpRequest& request) -> HttpResponse {
    if (request.path == "/metrics") {
      return {200, prometheus::TextSerializer().Serialize(monitor.metrics.Collect()),
              "text/plain; version=0.0.4"};
    }
    if (request.path == "/readyz" && !monitor.ready) return {503, "starting, or not the leader\n"};
    if (request.path == "/healthz" || request.path == "/readyz") return {200, "ok\n"};
    return {404};
  });
}

}  // namespace berth
