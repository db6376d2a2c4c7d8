#include "base/crypto.h"
#include "base/http_server.h"
#include "hub/query/query.h"

namespace berth::hub {
namespace {

constexpr auto kLongestPoll = 25s;

class RestQueries {
 public:
  RestQueries(Answers& answers, Gate& gate) : answers_(answers), gate_(gate) {}

  Result<Json> Handle(const HttpRequest& http) {
    const std::string prefix = "/v1/";
    const std::string question =
        http.path.starts_with(prefix) ? http.path.substr(prefix.size()) : "";
    if (question != "decisions" && std::ranges::count(Answers::Questions(), question) == 0) {
      return Error(
          Code::kNotFound,
          "the paths are /v1/rank, /v1/explain, /v1/clusters, /v1/nodes and /v1/decisions");
    }
    BERTH_ASSIGN(Json request, http.body.empty() ? Json::Object() : Json::Parse(http.body));
    for (const auto& [name, value] : http.parameters) request.At(name) = value;
    const std::string& ns = request["namespace"].Text();
    BERTH_TRY(gate_.Admit(http.Header("authorization"), ns));
    return question == "decisions" ? Poll(ns, request["after"].Text(), http.stop)
                                   : answers_.Ask(question, ns, request);
  }

 private:
  // Answers once the decisions differ from those of the version `after`.
  Json Poll(const std::string& ns, const std::string& after, const std::stop_token& stop) {
    const auto deadline = Stopwatch::now() + kLongestPoll;
    for (uint64_t seen = 0;;) {
      Json decisions = Json::Array();
      for (const auto& [id, clusters] : answers_.AwaitSelections(ns, seen, 1s))
        decisions.Push({{"kind", id.first}, {"name", id.second}, {"clusters", clusters}});
      const std::string version = Sha256Hex(decisions.Dump()).substr(0, 16);
      if (version != after || Stopwatch::now() >= deadline || !Sleep(stop, Answers::kFollowPause))
        return {{"decisions", decisions}, {"version", version}};
    }
  }

  Answers& answers_;
  Gate& gate_;
};

}  // namespace

void AddRestQueries(Assembly& hub, Answers& answers, Gate& gate, const std::string& address) {
  auto& rest = hub.Keep<RestQueries>(answers, gate);
  hub.servers.emplace_back([&rest, address] {
    return HttpServer::Start(address, [&rest](const HttpRequest& request) {
      return HttpResponse::Of(rest.Handle(request));
    });
  });
}

}  // namespace berth::hub
