// Join tokens. The hub keeps each as a Secret with a hash, never the token itself.
#pragma once

#include <string>

#include "api/join_token.h"
#include "kube/client.h"

namespace berth::hub {

// Runs with the administrator's credentials, and stands for their acceptance of the cluster.
Result<api::JoinToken> IssueToken(kube::Client& client, const std::string& cluster,
                                  Duration lifetime);

// Uses a token up. `holder` stands for the caller's keys: only the same holder may use it again.
Status RedeemToken(kube::Client& client, const api::JoinToken& token, const std::string& cluster,
                   const std::string& holder);

// Makes a used token good for nothing, not even a repeat by its holder.
Status RetireToken(kube::Client& client, const std::string& token_id);

Status DeleteOldTokens(kube::Client& client, const std::stop_token& stop);

}  // namespace berth::hub
