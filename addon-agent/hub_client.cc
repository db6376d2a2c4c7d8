#include "addon-agent/hub_client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "api/fleet.grpc.pb.h"
#include "api/join_token.h"

namespace berth::addon_agent {

using Stub = v1::Fleet::Stub;

class HubClient::Channel {
 public:
  Channel(std::string address, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
          std::stop_token stop)
      : address_(std::move(address)), stop_(std::move(stop)) {
    grpc::ChannelArguments arguments;
    arguments.SetSslTargetNameOverride(api::kHubServerName);
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 5'000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    channel_ = grpc::CreateCustomChannel("dns:///" + address_, credentials, arguments);
    stub_ = v1::Fleet::NewStub(channel_);
  }

  template <class Request, class Reply>
  Result<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                     const Request& request) const {
    AwaitConnection();
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + 20s);
    const std::stop_callback cancel(stop_, [&] { context.TryCancel(); });
    Reply reply;
    BERTH_TRY(Convert((*stub_.*method)(&context, request, &reply)));
    return reply;
  }

  Status Watch(const std::function<void(const v1::WorkEvent&)>& receive) const {
    AwaitConnection();
    grpc::ClientContext context;
    const std::stop_callback cancel(stop_, [&] { context.TryCancel(); });
    const auto reader = stub_->WatchWorks(&context, {});
    for (v1::WorkEvent event; reader->Read(&event);) receive(event);
    return Convert(reader->Finish());
  }

 private:
  // A blocking client reconnects only while something waits on it. The call itself does not wait,
  // so that it fails with the cause rather than with a deadline.
  void AwaitConnection() const {
    channel_->WaitForConnected(std::chrono::system_clock::now() + 1s);
  }

  Status Convert(const grpc::Status& status) const {
    if (status.ok()) return {};
    // A call that the hub cancelled, because it is stopping, is worth repeating.
    const auto code = static_cast<Code>(status.error_code());
    return Error(code == Code::kCancelled && !stop_.stop_requested() ? Code::kUnavailable : code,
                 "hub {}: {}", address_, status.error_message());
  }

  std::string address_;
  std::stop_token stop_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<Stub> stub_;
};

HubClient::HubClient(const HubAccess& access, std::stop_token stop)
    : channel_(std::make_unique<Channel>(
          access.address,
          grpc::SslCredentials({access.authority, access.own.key, access.own.certificate}),
          std::move(stop))) {}

HubClient::~HubClient() = default;

Result<std::string> HubClient::FetchAuthority(const std::string& address, std::stop_token stop) {
  namespace tls = grpc::experimental;
  // gRPC wants some root even when it verifies nothing, and an image may have none of its own.
  BERTH_ASSIGN(const pki::KeyPair unused, pki::NewAuthority("unused", Now()));
  tls::TlsChannelCredentialsOptions options;
  options.set_certificate_provider(
      std::make_shared<tls::StaticDataCertificateProvider>(unused.certificate));
  options.watch_root_certs();
  options.set_verify_server_certs(false);
  options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  options.set_check_call_host(false);
  const Channel channel(address, tls::TlsCredentials(options), std::move(stop));
  BERTH_ASSIGN(const v1::Authority authority, channel.Call(&Stub::GetAuthority, v1::Empty()));
  return authority.certificate();
}

Result<v1::Certificates> HubClient::Join(const v1::JoinRequest& request) const {
  return channel_->Call(&Stub::Join, request);
}

Result<v1::Certificates> HubClient::Renew(const v1::SigningRequests& requests) const {
  return channel_->Call(&Stub::Renew, requests);
}

Result<v1::HeartbeatReply> HubClient::Heartbeat(const v1::Health& health) const {
  return channel_->Call(&Stub::Heartbeat, health);
}

Status HubClient::ReportWork(const v1::WorkReport& report) const {
  return channel_->Call(&Stub::ReportWork, report).status();
}

Result<v1::Credential> HubClient::IssueCredential(const v1::CredentialRequest& request) const {
  return channel_->Call(&Stub::IssueCredential, request);
}

Status HubClient::ReportInventory(const v1::InventoryUpdate& update) const {
  return channel_->Call(&Stub::ReportInventory, update).status();
}

Status HubClient::WatchWorks(const std::function<void(const v1::WorkEvent&)>& receive) const {
  return channel_->Watch(receive);
}

}  // namespace berth::addon_agent
