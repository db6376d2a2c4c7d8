// The fields of each kind that the scheduler reads, as listed in read_fields.yaml.
#pragma once

#include "api/kinds.h"
#include "base/json.h"

namespace berth::api {

// Does for a file what an API server would: refuses a field that is read but has the wrong type,
// and a name that is one slip away from such a field. The message has the line and the field.
Status CheckReadFields(const Kind& kind, const Json& object);

// The object with nothing but those fields, and only the annotations that bear on scheduling. No
// command, argument or environment value is among them.
Json KeepReadFields(const Kind& kind, const Json& object);

}  // namespace berth::api
