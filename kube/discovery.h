#pragma once

#include <map>
#include <string>

#include "kube/client.h"

namespace berth::kube {

struct ServedKind {
  api::Kind kind;
  bool namespaced = false;
};

// Asks a server how it serves a kind. Remembers only hits, since a CRD may come at any time.
class Discovery {
 public:
  explicit Discovery(Client& client) : client_(client) {}

  // Fails with kNotFound if the server does not serve the kind in that version.
  Result<ServedKind> Resolve(const std::string& api_version, const std::string& kind);

  // The kind in any version that the server serves.
  Result<ServedKind> ResolveInGroup(const std::string& group, const std::string& kind);

 private:
  Client& client_;
  std::map<std::pair<std::string, std::string>, ServedKind> known_;
};

}  // namespace berth::kube
