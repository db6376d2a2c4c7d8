#pragma once

#include <string>

#include "api/kinds.h"
#include "base/json.h"
#include "kube/transport.h"

namespace berth::kube {

// Where an object, or with no name a collection, lives on the server.
struct Ref {
  std::string Path() const;

  api::Kind kind;
  std::string ns;
  std::string name;
  std::string subresource;
};

// Blocking calls to one API server. Thread-safe.
//
// Failures carry the server's message, and these codes: 404 kNotFound, 409 kAlreadyExists or
// kAborted, 410 kOutOfRange, 400 and 422 kInvalidArgument, 401 kUnauthenticated, 403
// kPermissionDenied. kUnavailable means that a write may or may not have happened.
class Client {
 public:
  explicit Client(const Config& config);

  // Waits and tries again when the server asks for that, and refreshes refused credentials once.
  Result<Response> Send(const Request& request);
  // Sends, and parses the answer.
  Result<Json> Call(const Request& request);

  Result<Json> Get(const Ref& ref);
  // As Get, but null if there is no such object.
  Result<Json> Find(const Ref& ref);
  Result<Json> Create(const api::Kind& kind, const Json& object);
  // Fails with kAborted if the object has changed since it was read.
  Result<Json> Update(const api::Kind& kind, const Json& object);
  Result<Json> MergePatch(const Ref& ref, const Json& patch);
  // Merges `patch` into `object`, unless that has changed since it was read.
  Result<Json> PatchUnchanged(const api::Kind& kind, const Json& object, Json patch,
                              const std::string& subresource = "");
  // Replaces the named members of the status, if they differ.
  Status PatchStatus(const api::Kind& kind, const Json& object, const Json& status,
                     const std::string& subresource = "status");
  // Deletes this very object, not a successor of the same name. Fine if it is gone.
  Status Delete(const api::Kind& kind, const Json& object);

  struct Applied {
    Json object;
    bool created = false;
  };
  // Server-side apply. Without `force`, fields that another manager set are a conflict.
  Result<Applied> Apply(const api::Kind& kind, const Json& object,
                        const std::string& manager = "berth", bool force = true);

  void Close() { transport_.Close(); }

 private:
  CredentialCache credentials_;
  Transport transport_;
};

Ref RefOf(const api::Kind& kind, const Json& object);

// The failure that a Kubernetes Status object describes.
Status FailureOf(long code, const Json& status);

}  // namespace berth::kube
