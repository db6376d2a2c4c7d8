#include <absl/cleanup/cleanup.h>
#include <google/protobuf/util/json_util.h>

#include "api/query.grpc.pb.h"
#include "hub/grpc_status.h"
#include "hub/query/query.h"

namespace berth::hub {
namespace {

using grpc::ServerContext;
namespace json_form = google::protobuf::util;

// Each holds a thread.
constexpr int kMostFollowers = 256;

std::string AuthorizationOf(const ServerContext& context) {
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return "";
  return {found->second.data(), found->second.size()};
}

class Service final : public v1::Query::Service {
 public:
  Service(Answers& answers, Gate& gate) : answers_(answers), gate_(gate) {}

 private:
  grpc::Status Rank(ServerContext* context, const v1::RankRequest* request,
                    v1::Ranking* reply) override {
    return ToGrpc(Ask("rank", *context, request->namespace_(), *request, *reply));
  }

  grpc::Status Explain(ServerContext* context, const v1::ExplainRequest* request,
                       v1::Ranking* reply) override {
    return ToGrpc(Ask("explain", *context, request->namespace_(), *request, *reply));
  }

  grpc::Status ListClusters(ServerContext* context, const v1::ListRequest* request,
                            v1::ClusterList* reply) override {
    return ToGrpc(Ask("clusters", *context, request->namespace_(), *request, *reply));
  }

  grpc::Status ListNodes(ServerContext* context, const v1::ListRequest* request,
                         v1::NodeList* reply) override {
    return ToGrpc(Ask("nodes", *context, request->namespace_(), *request, *reply));
  }

  grpc::Status FollowDecisions(ServerContext* context, const v1::FollowRequest* request,
                               grpc::ServerWriter<v1::Selection>* writer) override {
    return ToGrpc(Follow(*context, request->namespace_(), *writer));
  }

  Status Ask(const std::string& question, const ServerContext& context, const std::string& ns,
             const google::protobuf::Message& request, google::protobuf::Message& reply) {
    BERTH_TRY(gate_.Admit(AuthorizationOf(context), ns));
    std::string text;
    if (const auto printed = json_form::MessageToJsonString(request, &text); !printed.ok())
      return Invalid("{}", printed.ToString());
    BERTH_ASSIGN(const Json asked, Json::Parse(text));
    BERTH_ASSIGN(const Json answer, answers_.Ask(question, ns, asked));
    const auto parsed = json_form::JsonStringToMessage(answer.Dump(), &reply);
    return parsed.ok() ? Status() : Error(Code::kInternal, "{}", parsed.ToString());
  }

  Status Follow(const ServerContext& context, const std::string& ns,
                grpc::ServerWriter<v1::Selection>& writer) {
    const std::string authorization = AuthorizationOf(context);
    BERTH_TRY(gate_.Admit(authorization, ns));
    const absl::Cleanup leave = [this] { --followers_; };
    if (++followers_ > kMostFollowers)
      return Error(Code::kResourceExhausted, "{} callers follow decisions already", kMostFollowers);
    const auto send = [&](const Answers::Selections::value_type& entry, bool deleted) {
      v1::Selection selection;
      selection.set_kind(entry.first.first);
      selection.set_name(entry.first.second);
      if (!deleted) selection.mutable_clusters()->Add(entry.second.begin(), entry.second.end());
      selection.set_deleted(deleted);
      writer.Write(selection);
    };

    Answers::Selections sent;
    for (uint64_t seen = 0; !context.IsCancelled(); Sleep({}, Answers::kFollowPause)) {
      Answers::Selections present = answers_.AwaitSelections(ns, seen, 1s);
      // A caller who loses the permission loses the stream.
      Status admitted = gate_.Admit(authorization, ns);
      if (absl::IsResourceExhausted(admitted) || absl::IsUnavailable(admitted)) continue;
      if (!admitted.ok()) return admitted;
      for (const auto& entry : present) {
        const auto known = sent.extract(entry.first);
        if (!known || known.mapped() != entry.second) send(entry, false);
      }
      for (const auto& entry : std::exchange(sent, std::move(present))) send(entry, true);
    }
    return {};
  }

  Answers& answers_;
  Gate& gate_;
  std::atomic<int> followers_ = 0;
};

}  // namespace

void AddGrpcQueries(Assembly& hub, Answers& answers, Gate& gate) {
  hub.services.push_back(&hub.Keep<Service>(answers, gate));
}

}  // namespace berth::hub
