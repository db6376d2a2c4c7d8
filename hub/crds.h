#pragma once

#include <stop_token>

#include "kube/client.h"

namespace berth::hub {

// Creates the CRDs that are missing and updates Berth's own. Anyone else's are left as they are.
Status InstallCrds(kube::Client& client, const std::stop_token& stop);

}  // namespace berth::hub
