#pragma once

#include <string>

#include "kube/client.h"

namespace berth::cli {

// Asks the hub through a FleetQuery, so that the user's credentials go to the API server alone.
Result<Json> AskHub(kube::Client& client, const std::string& ns, const std::string& question,
                    const Json& request);

// The items of every page, for a question whose answer lists them under its own name.
Result<Json> AskHubForAll(kube::Client& client, const std::string& ns, const std::string& question,
                          Json request);

// For a failure to create one of Berth's kinds.
Status ExplainMissingHub(const Status& status);

}  // namespace berth::cli
