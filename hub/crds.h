#pragma once

#include <stop_token>

#include "kube/client.h"

namespace berth::hub {

// Creates the CRDs that are missing and updates Berth's own. Anyone else's are left as they are.
// Beside OCM, its kinds are left to it even if they are missing.
Status InstallCrds(kube::Client& client, bool beside_ocm, const std::stop_token& stop);

}  // namespace berth::hub
