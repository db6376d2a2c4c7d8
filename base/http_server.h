// Plain HTTP, for health checks, metrics and what is served on loopback.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/json.h"

namespace berth {

struct HttpRequest {
  // `name` is in lower case.
  std::string Header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::string method;  // GET or POST.
  std::string path;
  StringMap parameters;
  StringMap headers;
  std::string body;
  std::stop_token stop;  // The server is closing.
};

struct HttpResponse {
  // A failure becomes {"error": MESSAGE}, with the nearest HTTP code.
  static HttpResponse Of(const Result<Json>& result);

  int code = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  StringMap headers;
};

// Serves for as long as it lives.
class HttpServer {
 public:
  // Each call has a thread of its own, so it may wait.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // `address` is HOST:PORT. An empty host means every interface.
  static Result<std::unique_ptr<HttpServer>> Start(const std::string& address, Handler handler);
  virtual ~HttpServer() = default;
};

}  // namespace berth
