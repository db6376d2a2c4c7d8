#pragma once

#include <string>

#include "base/status.h"

namespace berth::api {

// The name in the hub's server certificate, whatever address it is reached at.
inline constexpr const char* kHubServerName = "hub.berth.sh";

// Lets one cluster join once. Its text is "berth1.ID.SECRET.HASH".
struct JoinToken {
  static JoinToken Generate(const std::string& authority_certificate);
  static Result<JoinToken> Parse(const std::string& text);

  std::string ToString() const;
  bool Pins(const std::string& authority_certificate) const;

  std::string id;
  std::string secret;
  std::string authority_hash;
};

}  // namespace berth::api
