#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "api/fleet.pb.h"
#include "base/pki.h"

namespace berth::addon_agent {

// The Secret in berth-system where the link keeps the agent's credentials.
inline constexpr const char* kAgentSecret = "berth-agent";

struct HubAccess {
  bool operator==(const HubAccess& other) const {
    return address == other.address && authority == other.authority &&
           own.certificate == other.own.certificate;
  }

  std::string address;
  std::string authority;
  pki::KeyPair own;  // Empty before the cluster has joined.
};

// Blocking calls to the hub, each with a deadline. Thread-safe.
class HubClient {
 public:
  // Calls end as soon as `stop` is requested.
  HubClient(const HubAccess& access, std::stop_token stop);
  ~HubClient();

  // Asks a server that cannot be verified yet. Sends nothing, and the answer is not to be trusted.
  static Result<std::string> FetchAuthority(const std::string& address, std::stop_token stop);

  Result<v1::Certificates> Join(const v1::JoinRequest& request) const;
  Result<v1::Certificates> Renew(const v1::SigningRequests& requests) const;
  Result<v1::HeartbeatReply> Heartbeat(const v1::Health& health) const;
  Status ReportWork(const v1::WorkReport& report) const;
  Result<v1::Credential> IssueCredential(const v1::CredentialRequest& request) const;
  Status ReportInventory(const v1::InventoryUpdate& update) const;
  // Returns when the stream ends.
  Status WatchWorks(const std::function<void(const v1::WorkEvent&)>& receive) const;

 private:
  class Channel;
  std::unique_ptr<Channel> channel_;
};

}  // namespace berth::addon_agent
