#include "cli/hub_question.h"

#include "api/object.h"
#include "base/crypto.h"

namespace berth::cli {
namespace {

constexpr auto kPatience = 30s;

Result<Json> AwaitAnswer(kube::Client& client, Json query) {
  const auto deadline = Stopwatch::now() + kPatience;
  for (int tries = 1; !query["status"]["answered"].IsTrue(); ++tries) {
    if (Stopwatch::now() > deadline)
      return Error(Code::kUnavailable, "the hub has not answered; is berth hub running?");
    Sleep({}, Backoff(tries, 5ms, 100ms));
    BERTH_ASSIGN(query, client.Get(kube::RefOf(api::kFleetQuery, query)));
  }
  const Json& status = query["status"];
  if (!status["error"].Empty()) return Invalid("{}", status["error"].Text());
  return status["answer"];
}

}  // namespace

Result<Json> AskHub(kube::Client& client, const std::string& ns, const std::string& question,
                    const Json& request) {
  Json query = api::NewObject(api::kFleetQuery, ns, question + "-" + RandomHex(6));
  query.At("spec") = {{"question", question}, {"request", request}};
  const Result<Json> created = client.Create(api::kFleetQuery, query);
  BERTH_TRY(ExplainMissingHub(created.status()));
  Result<Json> answer = AwaitAnswer(client, *created);
  client.Delete(api::kFleetQuery, *created).IgnoreError();  // The hub does it otherwise.
  return answer;
}

Result<Json> AskHubForAll(kube::Client& client, const std::string& ns, const std::string& question,
                          Json request) {
  Json all = Json::Array();
  do {
    BERTH_ASSIGN(const Json page, AskHub(client, ns, question, request));
    for (const Json& item : page[question].Items()) all.Push(item);
    request.At("after") = page["next"];
  } while (!request["after"].Empty());
  return all;
}

Status ExplainMissingHub(const Status& status) {
  if (!absl::IsNotFound(status) || Message(status).starts_with("namespaces ")) return status;
  return Error(Code::kNotFound, "this cluster is not a Berth hub; choose one with --context");
}

}  // namespace berth::cli
