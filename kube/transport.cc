#include "kube/transport.h"

#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "kube/url.h"

namespace berth::kube {
namespace {

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

// Past this, a stream whose reader has fallen behind is ended, and the reader starts it again.
constexpr size_t kMaxUnread = size_t{256} << 20;
// More than any program has watches and workers, so that a burst needs no new handshakes.
constexpr long kMostKeptConnections = 512;

HeaderList ToList(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

void SetBlob(CURL* easy, CURLoption option, const std::string& bytes) {
  curl_blob blob{const_cast<char*>(bytes.data()), bytes.size(), CURL_BLOB_NOCOPY};
  if (!bytes.empty()) curl_easy_setopt(easy, option, &blob);
}

// Connections are kept and reused, so one that silently died must be noticed and dropped.
int LimitSilence(void* /*context*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  const int milliseconds = 30'000;
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
  return CURL_SOCKOPT_OK;
}

// One request in flight. It lives on its caller's stack until the pump marks it done.
struct Transfer {
  static size_t Receive(char* data, size_t /*one*/, size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    const std::lock_guard lock(self.mutex);
    curl_easy_getinfo(self.easy, CURLINFO_RESPONSE_CODE, &self.response.code);
    self.response.body.append(data, size);
    if (self.HasPiece()) self.progressed.notify_one();
    return self.response.body.size() > kMaxUnread ? 0 : size;
  }

  bool HasPiece() const { return streaming && response.code == 200 && !response.body.empty(); }

  bool streaming = false;
  CURL* easy = curl_easy_init();
  std::array<char, CURL_ERROR_SIZE> error{};
  std::atomic<bool> cancelled = false;

  std::mutex mutex;
  std::condition_variable progressed;
  Response response;
  std::optional<CURLcode> outcome;
};

}  // namespace

class Transport::Pump {
 public:
  explicit Pump(Server server) : server_(std::move(server)), base_(server_.url) {
    const Url url = ParseUrl(server_.url).value_or(Url{});
    loopback_ = url.host == "localhost" || url.host == "127.0.0.1" || url.host == "[::1]";
    if (!server_.tls_name.empty()) {
      // libcurl verifies the URL's host, so that name goes there and the connection is redirected.
      base_ = fmt::format("{}://{}:{}{}", url.scheme, server_.tls_name, url.port, url.path);
      redirect_ = ToList({fmt::format("::{}:{}", url.host, url.port)});
    }
    curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, kMostKeptConnections);
    thread_ = std::thread([this] { Run(); });
  }

  ~Pump() {
    Close();
    thread_.join();
    curl_multi_cleanup(multi_);
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    curl_multi_wakeup(multi_);
  }

  Result<Response> Send(const Request& request, const Credentials& credentials) {
    std::vector<std::string> lines = credentials.headers;
    lines.push_back("Content-Type: " + request.content_type);
    lines.emplace_back("Accept: application/json");
    const HeaderList headers = ToList(lines);
    Transfer transfer{.streaming = static_cast<bool>(request.on_data)};
    SetConnection(transfer.easy, credentials);
    SetRequest(transfer, request, headers.get());
    if (!Submit(transfer)) return Error(Code::kCancelled, "stopping");

    const auto cancel = [&] {
      transfer.cancelled = true;
      curl_multi_wakeup(multi_);
    };
    const std::stop_callback on_stop(request.stop, cancel);
    std::unique_lock lock(transfer.mutex);
    while (true) {
      transfer.progressed.wait(lock, [&] { return transfer.outcome || transfer.HasPiece(); });
      if (!transfer.HasPiece()) break;
      const std::string piece = std::exchange(transfer.response.body, {});
      lock.unlock();
      if (!transfer.cancelled && !request.on_data(piece)) cancel();
      lock.lock();
    }
    if (transfer.outcome == CURLE_OK) return std::move(transfer.response);
    if (transfer.outcome == CURLE_ABORTED_BY_CALLBACK) return Error(Code::kCancelled, "stopping");
    return Error(Code::kUnavailable, "cannot reach {}: {}", server_.url,
                 transfer.error[0] ? transfer.error.data() : curl_easy_strerror(*transfer.outcome));
  }

 private:
  void SetConnection(CURL* easy, const Credentials& credentials) const {
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    // With HTTP/2, libcurl 7.88 now and then never finishes a long answer that it has received.
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 10L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, 15L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, 5L);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, LimitSilence);
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, redirect_.get());
    // As in kubectl, the environment's proxy applies unless the server is on loopback.
    if (!server_.proxy.empty() || loopback_) {
      curl_easy_setopt(easy, CURLOPT_PROXY, server_.proxy.c_str());
      curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    }
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, server_.insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, server_.insecure ? 0L : 2L);
    if (!server_.authority.empty()) {
      curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
      curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
    }
    SetBlob(easy, CURLOPT_CAINFO_BLOB, server_.authority);
    SetBlob(easy, CURLOPT_SSLCERT_BLOB, credentials.certificate);
    SetBlob(easy, CURLOPT_SSLKEY_BLOB, credentials.key);
  }

  void SetRequest(Transfer& transfer, const Request& request, curl_slist* headers) const {
    CURL* easy = transfer.easy;
    curl_easy_setopt(easy, CURLOPT_URL, (base_ + request.path).c_str());
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);  // An object named ".." stays a name.
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "berth");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout / 1ms));
    if (!request.body.empty()) {
      curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
      curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.data());
    }
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, Transfer::Receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error.data());
  }

  bool Submit(Transfer& transfer) {
    const std::lock_guard lock(mutex_);
    if (closed_) {
      curl_easy_cleanup(transfer.easy);
      return false;
    }
    submitted_.push_back(&transfer);
    if (submitted_.size() == 1) curl_multi_wakeup(multi_);
    return true;
  }

  void Run() {
    while (Admit()) {
      int count = 0;
      curl_multi_perform(multi_, &count);
      while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
        Transfer* transfer = nullptr;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        Finish(*transfer, message->data.result);
      }
      curl_multi_poll(multi_, nullptr, 0, 10'000, nullptr);
    }
  }

  // Starts new transfers and ends cancelled ones. Returns false once closed.
  bool Admit() {
    const std::lock_guard lock(mutex_);
    for (Transfer* transfer : std::exchange(submitted_, {})) {
      running_.insert(transfer);
      curl_multi_add_handle(multi_, transfer->easy);
    }
    for (auto next = running_.begin(); next != running_.end();) {
      Transfer* transfer = *next++;
      if (closed_ || transfer->cancelled) Finish(*transfer, CURLE_ABORTED_BY_CALLBACK);
    }
    return !closed_;
  }

  void Finish(Transfer& transfer, CURLcode outcome) {
    running_.erase(&transfer);
    long code = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(transfer.easy, CURLINFO_RESPONSE_CODE, &code);
    curl_easy_getinfo(transfer.easy, CURLINFO_RETRY_AFTER, &retry_after);
    curl_multi_remove_handle(multi_, transfer.easy);
    curl_easy_cleanup(transfer.easy);
    // Notified under the lock, because the caller destroys the transfer as soon as it is free.
    const std::lock_guard lock(transfer.mutex);
    transfer.response.code = code;
    transfer.response.retry_after = std::chrono::seconds(std::min<curl_off_t>(retry_after, 60));
    transfer.outcome = outcome;
    transfer.progressed.notify_one();
  }

  const Server server_;
  std::string base_;
  bool loopback_ = false;
  HeaderList redirect_ = ToList({});
  CURLM* multi_ = curl_multi_init();
  std::set<Transfer*> running_;  // The pump thread's alone.

  std::mutex mutex_;
  std::vector<Transfer*> submitted_;
  bool closed_ = false;
  std::thread thread_;
};

Transport::Transport(Server server) {
  static std::once_flag initialized;
  std::call_once(initialized, curl_global_init, CURL_GLOBAL_DEFAULT);
  pump_ = std::make_unique<Pump>(std::move(server));
}

Transport::~Transport() = default;

Result<Response> Transport::Send(const Request& request, const Credentials& credentials) {
  return pump_->Send(request, credentials);
}

void Transport::Close() { pump_->Close(); }

}  // namespace berth::kube
