#include "hub/query/query.h"

namespace berth::hub {
namespace {

// For those whose askers have not deleted them.
constexpr auto kLifetime = 2min;

class QueryController : public Controller {
 public:
  QueryController(Assembly& hub, Answers& answers)
      : Controller("FleetQuery", 2, hub.client, hub.caches),
        answers_(answers),
        queries_(hub.client, {api::kFleetQuery}) {
    hub.informers.insert(&queries_);
    QueueChanges(queries_, queue_);
  }

 private:
  kube::Outcome Reconcile(const std::string& key) override {
    const ObjectPointer query = queries_.Get(key);
    if (!query) return kube::Finished();
    const Duration left = api::Created(*query) + kLifetime - Now();
    if (left <= 0s) return kube::Finished(client_.Delete(api::kFleetQuery, *query));
    if ((*query)["status"]["answered"].IsTrue()) return kube::Next{left};

    const Json& spec = (*query)["spec"];
    Result<Json> answer =
        answers_.Ask(spec["question"].Text(), api::Namespace(*query), spec["request"]);
    if (answer.ok()) {
      const Status written =
          client_.PatchStatus(api::kFleetQuery, *query, {{"answered", true}, {"answer", *answer}});
      if (!absl::IsInvalidArgument(written)) return kube::Finished(written);
      answer = Within("storing the answer", written);
    }
    return kube::Finished(client_.PatchStatus(
        api::kFleetQuery, *query, {{"answered", true}, {"error", Message(answer.status())}}));
  }

  Answers& answers_;
  Cache queries_;
};

}  // namespace

void AddQueryController(Assembly& hub, Answers& answers) { hub.Add<QueryController>(hub, answers); }

}  // namespace berth::hub
