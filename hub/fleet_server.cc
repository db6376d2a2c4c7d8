#include "hub/fleet_server.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "api/fleet.grpc.pb.h"
#include "base/log.h"
#include "hub/grpc_status.h"

namespace berth::hub {
namespace {

using grpc::ServerContext;

template <class Reply>
Status Deliver(Result<Reply> result, Reply* reply) {
  BERTH_ASSIGN(*reply, std::move(result));
  return {};
}

class Service final : public FleetServer, v1::Fleet::Service {
 public:
  explicit Service(const Parts& parts)
      : parts_(parts),
        refused_(parts.monitor.Counter("berth_hub_calls_refused_total",
                                       "Calls from clusters that failed authentication.")),
        streams_(
            parts.monitor.Gauges("berth_hub_connected_links", "Links receiving works.").Add({})) {}

  ~Service() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
  }

  Status Listen(const std::string& address) {
    BERTH_ASSIGN(const pki::KeyPair own, parts_.enrolment.NewServerCertificate());
    // A certificate is verified if there is one. A cluster that is joining has none yet.
    grpc::SslServerCredentialsOptions tls(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = parts_.enrolment.authority_certificate();
    tls.pem_key_cert_pairs.push_back({own.key, own.certificate});
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address.starts_with(':') ? "[::]" + address : address,
                             grpc::SslServerCredentials(tls));
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
    builder.RegisterService(this);
    for (grpc::Service* other : parts_.other_services) builder.RegisterService(other);
    server_ = builder.BuildAndStart();
    return server_ ? Status() : Invalid("cannot listen on {} for gRPC", address);
  }

 private:
  grpc::Status GetAuthority(ServerContext* /*context*/, const v1::Empty* /*request*/,
                            v1::Authority* reply) override {
    reply->set_certificate(parts_.enrolment.authority_certificate());
    return {};
  }

  grpc::Status Join(ServerContext* context, const v1::JoinRequest* request,
                    v1::Certificates* reply) override {
    const Status status = Deliver(parts_.enrolment.Join(*request), reply);
    if (absl::IsUnauthenticated(status)) refused_.Increment();
    if (!status.ok()) log::Warn("join from {}: {}", context->peer(), Message(status));
    return ToGrpc(status);
  }

  grpc::Status Renew(ServerContext* context, const v1::SigningRequests* requests,
                     v1::Certificates* reply) override {
    return As(kLinkRole, *context, [&](const Identity& caller) {
      return Deliver(parts_.enrolment.Sign(caller, *requests), reply);
    });
  }

  grpc::Status Heartbeat(ServerContext* context, const v1::Health* health,
                         v1::HeartbeatReply* reply) override {
    return Manage(*context, [&](const std::string& cluster, const Management& by) {
      reply->set_next_in_milliseconds(by.clusters.RecordHeartbeat(cluster, *health) / 1ms);
      return Status();
    });
  }

  grpc::Status WatchWorks(ServerContext* context, const v1::Empty* /*request*/,
                          grpc::ServerWriter<v1::WorkEvent>* writer) override {
    return Manage(*context, [&](const std::string& cluster, const Management& by) {
      const std::string certificate = CertificateOf(*context);
      Status standing;
      const auto proceed = [&] {
        standing = parts_.enrolment.Authorize(certificate, kLinkRole).status();
        return standing.ok() && !context->IsCancelled();
      };
      streams_.Increment();
      by.works.Stream(cluster, {[&](const v1::WorkEvent& event) { return writer->Write(event); },
                                proceed, [&] { return by.registrar.Registrations(cluster); }});
      streams_.Decrement();
      return standing;
    });
  }

  grpc::Status ReportWork(ServerContext* context, const v1::WorkReport* report,
                          v1::Empty* /*reply*/) override {
    return Manage(*context, [&](const std::string& cluster, const Management& by) {
      return by.works.Record(cluster, *report);
    });
  }

  grpc::Status IssueCredential(ServerContext* context, const v1::CredentialRequest* request,
                               v1::Credential* reply) override {
    return Manage(*context, [&](const std::string& cluster, const Management& by) {
      return Deliver(by.registrar.Issue(cluster, *request), reply);
    });
  }

  grpc::Status ReportInventory(ServerContext* context, const v1::InventoryUpdate* update,
                               v1::Empty* /*reply*/) override {
    return As(kAgentRole, *context, [&](const Identity& caller) {
      return parts_.inventories.Record(caller.cluster, *update);
    });
  }

  static std::string CertificateOf(const ServerContext& context) {
    const auto session = context.auth_context();
    const auto found = session->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
    return found.empty() ? "" : std::string(found.front().data(), found.front().size());
  }

  template <class Handler>
  grpc::Status As(const char* role, const ServerContext& context, const Handler& handle) {
    const Result<Identity> caller = parts_.enrolment.Authorize(CertificateOf(context), role);
    if (!caller.ok()) refused_.Increment();
    return ToGrpc(caller.ok() ? handle(*caller) : caller.status());
  }

  template <class Handler>
  grpc::Status Manage(const ServerContext& context, const Handler& handle) {
    return As(kLinkRole, context, [&](const Identity& caller) -> Status {
      if (parts_.management) return handle(caller.cluster, *parts_.management);
      return Error(Code::kFailedPrecondition,
                   "OCM manages this hub's clusters: run the link with --identity-only");
    });
  }

  Parts parts_;
  prometheus::Counter& refused_;
  prometheus::Gauge& streams_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

Result<std::unique_ptr<FleetServer>> FleetServer::Start(const std::string& address,
                                                        const Parts& parts) {
  auto service = std::make_unique<Service>(parts);
  BERTH_TRY(service->Listen(address));
  return service;
}

}  // namespace berth::hub
