// The only file that knows cpprestsdk.
#include "base/monitor_server.h"

#include <cpprest/http_listener.h>
#include <pplx/threadpool.h>
#include <prometheus/text_serializer.h>

namespace berth {
namespace {

namespace http = web::http;

void Answer(const http::http_request& request, const Monitor& monitor) {
  const std::string path = request.relative_uri().path();
  if (path == "/metrics") {
    request.reply(http::status_codes::OK,
                  prometheus::TextSerializer().Serialize(monitor.metrics.Collect()),
                  "text/plain; version=0.0.4");
  } else if (path == "/readyz" && !monitor.ready) {
    request.reply(http::status_codes::ServiceUnavailable, "starting, or not the leader\n");
  } else if (path == "/healthz" || path == "/readyz") {
    request.reply(http::status_codes::OK, "ok\n");
  } else {
    request.reply(http::status_codes::NotFound);
  }
}

class Listener : public MonitorServer {
 public:
  Listener(const std::string& url, const Monitor& monitor) : listener_(url) {
    listener_.support(http::methods::GET,
                      [&monitor](const http::http_request& request) { Answer(request, monitor); });
    listener_.open().wait();
  }

 private:
  http::experimental::listener::http_listener listener_;  // Closes itself when destroyed.
};

}  // namespace

Result<std::unique_ptr<MonitorServer>> MonitorServer::Start(const std::string& address,
                                                            const Monitor& monitor) {
  try {
    crossplat::threadpool::initialize_with_threads(2);  // The default is forty.
    const std::string host = address.starts_with(':') ? "0.0.0.0" : "";
    return std::make_unique<Listener>("http://" + host + address, monitor);
  } catch (const std::exception& error) {
    return Invalid("cannot listen on {}: {}", address, error.what());
  }
}

}  // namespace berth
