#include "kube/client.h"

#include <algorithm>

#include "api/object.h"
#include "kube/url.h"

namespace berth::kube {
namespace {

constexpr int kMaxAttempts = 5;

Code CodeOf(long code, const std::string& reason) {
  switch (code) {
    case 401:
      return Code::kUnauthenticated;
    case 403:
      return Code::kPermissionDenied;
    case 404:
      return Code::kNotFound;
    case 409:
      return reason == "AlreadyExists" ? Code::kAlreadyExists : Code::kAborted;
    case 410:
      return Code::kOutOfRange;
    case 408:
    case 429:
      return Code::kUnavailable;
    default:
      return code >= 400 && code < 500 ? Code::kInvalidArgument : Code::kUnavailable;
  }
}

Result<Json> ParseBody(const Response& response) {
  Result<Json> parsed = Json::Parse(response.body, Json::Origin::kServer);
  if (parsed.ok()) return parsed;
  return Error(Code::kUnavailable, "the server's answer is {}", Message(parsed.status()));
}

}  // namespace

std::string Ref::Path() const {
  std::string path = kind.Root();
  if (!ns.empty()) path += "/namespaces/" + UrlEscape(ns);
  path += "/" + kind.plural;
  if (!name.empty()) path += "/" + UrlEscape(name);
  if (!subresource.empty()) path += "/" + subresource;
  return path;
}

Ref RefOf(const api::Kind& kind, const Json& object) {
  return {kind, api::Namespace(object), api::Name(object)};
}

Status FailureOf(long code, const Json& status) {
  return Error(CodeOf(code, status["reason"].Text()), "{} (HTTP {})",
               code == 401 ? "the API server refused the credentials"
                           : status["message"].TextOr("the server refused the request"),
               code);
}

// As with kubectl, credentials never travel without TLS.
Client::Client(const Config& config)
    : credentials_(config.server.url.starts_with("https://")
                       ? config.user
                       : User{.impersonation = config.user.impersonation}),
      transport_(config.server) {}

Result<Response> Client::Send(const Request& request) {
  for (int attempt = 1;; ++attempt) {
    BERTH_ASSIGN(const auto credentials, credentials_.Get(Now()));
    BERTH_ASSIGN(Response response, transport_.Send(request, *credentials));
    if (response.code / 100 == 2) return response;
    if (response.code == 401) {
      credentials_.Reject(credentials);
      if (attempt == 1) continue;
    }
    const Duration wait = std::max(response.retry_after, Backoff(attempt, 100ms, 2s));
    if (response.code != 429 || attempt == kMaxAttempts || wait * kMaxAttempts > request.timeout ||
        !Sleep(request.stop, wait)) {
      return FailureOf(response.code, Json::Parse(response.body).value_or(Json()));
    }
  }
}

Result<Json> Client::Call(const Request& request) {
  BERTH_ASSIGN(const Response response, Send(request));
  return ParseBody(response);
}

Result<Json> Client::Get(const Ref& ref) { return Call({.path = ref.Path()}); }

Result<Json> Client::Find(const Ref& ref) {
  Result<Json> found = Get(ref);
  if (absl::IsNotFound(found.status())) return Json();
  return found;
}

Result<Json> Client::Create(const api::Kind& kind, const Json& object) {
  return Call({"POST", Ref{kind, api::Namespace(object)}.Path(), object.Dump()});
}

Result<Json> Client::Update(const api::Kind& kind, const Json& object) {
  return Call({"PUT", RefOf(kind, object).Path(), object.Dump()});
}

Result<Json> Client::MergePatch(const Ref& ref, const Json& patch) {
  return Call({"PATCH", ref.Path(), patch.Dump(), "application/merge-patch+json"});
}

Result<Json> Client::PatchUnchanged(const api::Kind& kind, const Json& object, Json patch,
                                    const std::string& subresource) {
  patch.At("metadata").At("resourceVersion") = object["metadata"]["resourceVersion"];
  return MergePatch({kind, api::Namespace(object), api::Name(object), subresource}, patch);
}

Status Client::PatchStatus(const api::Kind& kind, const Json& object, const Json& status,
                           const std::string& subresource) {
  const auto same = [&](const JsonMember& member) {
    return object["status"][member.key] == member.value;
  };
  if (std::ranges::all_of(status.Members(), same)) return {};
  return IgnoreNotFound(PatchUnchanged(kind, object, {{"status", status}}, subresource).status());
}

Status Client::Delete(const api::Kind& kind, const Json& object) {
  const Json options{{"preconditions", {{"uid", api::Uid(object)}}},
                     {"propagationPolicy", "Background"}};
  return IgnoreNotFound(Send({"DELETE", RefOf(kind, object).Path(), options.Dump()}).status());
}

Result<Client::Applied> Client::Apply(const api::Kind& kind, const Json& object,
                                      const std::string& manager, bool force) {
  const std::string path = fmt::format("{}?fieldManager={}&force={}", RefOf(kind, object).Path(),
                                       UrlEscape(manager), force);
  BERTH_ASSIGN(const Response response,
               Send({"PATCH", path, object.Dump(), "application/apply-patch+yaml"}));
  BERTH_ASSIGN(Json applied, ParseBody(response));
  return Applied{std::move(applied), response.code == 201};
}

}  // namespace berth::kube
