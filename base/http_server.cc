// The only file that knows cpprestsdk.
#include "base/http_server.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <cpprest/http_listener.h>
#include <pplx/threadpool.h>

#include <future>
#include <list>

namespace berth {
namespace {

namespace http = web::http;

constexpr size_t kMostCallsAtOnce = 64;
constexpr size_t kLargestBody = 4 << 20;

// Throws for a request that is malformed or cut short.
HttpRequest Read(http::http_request& request) {
  const web::uri uri = request.relative_uri();
  HttpRequest read{request.method(), uri.path()};
  for (const auto& [name, value] : web::uri::split_query(uri.query()))
    read.parameters[name] = web::uri::decode(absl::StrReplaceAll(value, {{"+", " "}}));
  for (const auto& [name, value] : request.headers())
    read.headers[absl::AsciiStrToLower(name)] = value;
  read.body = request.extract_utf8string(/*ignore_content_type=*/true).get();
  return read;
}

void Reply(const http::http_request& request, const HttpResponse& response) {
  http::http_response reply(response.code);
  reply.set_body(response.body, response.content_type);
  for (const auto& [name, value] : response.headers) reply.headers().add(name, value);
  // A failure that nobody looks at would end the process.
  request.reply(reply).then([](const pplx::task<void>& sent) {
    try {
      sent.wait();
    } catch (const std::exception& /*the caller has gone*/) {
    }
  });
}

class Listener : public HttpServer {
 public:
  Listener(const std::string& url, Handler handler) : handler_(std::move(handler)), listener_(url) {
    for (const http::method& method : {http::methods::GET, http::methods::POST})
      listener_.support(method, [this](const http::http_request& request) { Accept(request); });
    listener_.open().wait();
  }

  ~Listener() override { closing_.request_stop(); }

 private:
  void Accept(const http::http_request& request) {
    if (request.headers().content_length() > kLargestBody ||
        request.headers().has("Transfer-Encoding"))
      return Reply(request, {413, "a body needs a Content-Length, of at most 4 MiB\n"});
    const std::lock_guard lock(mutex_);
    calls_.remove_if([](const std::future<void>& call) {
      return call.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (calls_.size() == kMostCallsAtOnce) return Reply(request, {429, "too many calls at once\n"});
    calls_.push_back(std::async(std::launch::async, &Listener::Serve, this, request));
  }

  void Serve(http::http_request request) const {
    HttpRequest read;
    try {
      read = Read(request);
    } catch (const std::exception& error) {
      return Reply(request, {400, error.what()});
    }
    read.stop = closing_.get_token();
    Reply(request, handler_(read));
  }

  const Handler handler_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::list<std::future<void>> calls_;
  http::experimental::listener::http_listener listener_;  // Closes itself when destroyed.
};

}  // namespace

HttpResponse HttpResponse::Of(const Result<Json>& result) {
  if (result.ok()) return {200, result->Dump() + "\n", "application/json"};
  static const std::map<Code, int> kCodes{{Code::kInvalidArgument, 400},
                                          {Code::kUnauthenticated, 401},
                                          {Code::kPermissionDenied, 403},
                                          {Code::kNotFound, 404},
                                          {Code::kResourceExhausted, 429}};
  const auto code = kCodes.find(result.status().code());
  return {code == kCodes.end() ? 503 : code->second,
          Json{{"error", Message(result.status())}}.Dump() + "\n", "application/json"};
}

Result<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& address, Handler handler) {
  try {
    static std::once_flag once;
    std::call_once(once, crossplat::threadpool::initialize_with_threads,
                   2);  // The default is forty.
    const std::string host = address.starts_with(':') ? "0.0.0.0" : "";
    return std::make_unique<Listener>("http://" + host + address, std::move(handler));
  } catch (const std::exception& error) {
    return Invalid("cannot listen on {}: {}", address, error.what());
  }
}

}  // namespace berth
