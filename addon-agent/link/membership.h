#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "addon-agent/hub_client.h"
#include "addon-agent/link/link.h"
#include "api/join_token.h"

namespace berth::addon_agent {

// The cluster's certificates: gets them for a token, keeps them in Secrets, and renews them.
class Membership {
 public:
  Membership(kube::Client& client, LinkOptions options, std::stop_token stop)
      : client_(client), options_(std::move(options)), stop_(std::move(stop)) {}

  // Loads the stored certificates, or joins if there are none or the token file has a new token.
  Status Establish();

  // Renews when that is due, and restores the agent's Secret. Returns when to call it again.
  Result<Duration> Maintain();

  // The connection with the newest certificate. Callable from any thread, after Establish.
  std::shared_ptr<const HubClient> Hub() const;

  // Changes with the hub, or with the name that the cluster has there.
  std::string Id() const;

 private:
  // Why the stored certificate cannot be used, if it cannot.
  Status CheckStored();
  Status Join(const api::JoinToken& token);
  Status Renew();
  Status Save(const StringMap& changes);
  void Connect();

  kube::Client& client_;
  const LinkOptions options_;
  const std::stop_token stop_;
  StringMap stored_;
  mutable std::mutex mutex_;
  std::shared_ptr<const HubClient> hub_;
};

}  // namespace berth::addon_agent
