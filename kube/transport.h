#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/time.h"
#include "kube/credentials.h"
#include "kube/kubeconfig.h"

namespace berth::kube {

struct Request {
  std::string method = "GET";
  std::string path;
  std::string body;
  std::string content_type = "application/json";
  Duration timeout = 30s;
  std::stop_token stop;
  // If set, a successful body is handed over in pieces, on the calling thread, as it arrives.
  // Returning false ends the request.
  std::function<bool(std::string_view)> on_data;
};

struct Response {
  long code = 0;
  std::string body;
  Duration retry_after{};
};

// HTTP to one server. Callers on any thread block; one thread drives them over kept connections.
class Transport {
 public:
  explicit Transport(Server server);
  ~Transport();

  Result<Response> Send(const Request& request, const Credentials& credentials);

  // Fails every request, present and future.
  void Close();

 private:
  class Pump;
  std::unique_ptr<Pump> pump_;
};

}  // namespace berth::kube
