// From a link's report to a ManifestWork's status.
#pragma once

#include <string>
#include <vector>

#include "api/object.h"

namespace berth::v1 {
class WorkReport;
}

namespace berth::hub {

Json WorkStatus(const Json& work, const v1::WorkReport& report, Time now);

// When a work that has completed is to be deleted, if ever.
std::optional<Time> ExpiryOf(const Json& work);

// Names the fields of an object that Berth does not act on, so that none is ignored in silence.
api::Condition SupportCondition(const std::vector<std::string>& unsupported);

}  // namespace berth::hub
