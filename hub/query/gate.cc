#include "hub/query/gate.h"

#include <absl/strings/match.h>

#include "api/object.h"
#include "base/crypto.h"

namespace berth::hub {
namespace {

// So that strangers cannot use the hub to load its API server.
constexpr int kMostReviewsAtOnce = 8;
constexpr size_t kMostVerdicts = 10'000;

}  // namespace

Status Gate::Admit(const std::string& authorization, const std::string& ns) {
  const std::string scheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, scheme) || authorization == scheme)
    return Error(Code::kUnauthenticated, "send the header \"authorization: Bearer TOKEN\"");
  if (!api::IsDnsLabel(ns)) return Invalid("the request needs a valid namespace");
  const std::string key = Sha256Hex(ns + "/" + authorization);

  std::unique_lock lock(mutex_);
  if (Stopwatch::now() >= forget_at_ || verdicts_.size() >= kMostVerdicts) {
    verdicts_.clear();
    forget_at_ = Stopwatch::now() + kMemory;
  }
  if (const auto known = verdicts_.find(key); known != verdicts_.end()) return known->second;
  if (reviews_ == kMostReviewsAtOnce)
    return Error(Code::kResourceExhausted, "too many new callers at once; try again");
  ++reviews_;
  lock.unlock();
  Status verdict = Review(authorization.substr(scheme.size()), ns);
  lock.lock();
  --reviews_;
  if (!absl::IsUnavailable(verdict)) verdicts_[key] = verdict;
  return verdict;
}

Status Gate::Review(const std::string& token, const std::string& ns) {
  const auto ask = [this](const api::Kind& kind, const Json& spec) -> Result<Json> {
    Result<Json> answer = client_.Create(
        kind, {{"apiVersion", kind.ApiVersion()}, {"kind", kind.name}, {"spec", spec}});
    if (answer.ok()) return (*answer)["status"];
    return Error(Code::kUnavailable, "the hub's {} failed: {}", kind.name,
                 Message(answer.status()));
  };
  BERTH_ASSIGN(const Json identity, ask(api::kTokenReview, {{"token", token}}));
  if (!identity["authenticated"].IsTrue())
    return Error(Code::kUnauthenticated, "the API server does not accept the token");
  const Json& user = identity["user"];
  BERTH_ASSIGN(const Json access,
               ask(api::kSubjectAccessReview, {{"user", user["username"]},
                                               {"uid", user["uid"]},
                                               {"groups", user["groups"]},
                                               {"extra", user["extra"]},
                                               {"resourceAttributes",
                                                {{"verb", "create"},
                                                 {"group", api::kFleetQuery.group},
                                                 {"resource", api::kFleetQuery.plural},
                                                 {"namespace", ns}}}}));
  if (access["allowed"].IsTrue()) return {};
  return Error(Code::kPermissionDenied, "{} may not create fleetqueries in the namespace {}",
               user["username"].Text(), ns);
}

}  // namespace berth::hub
