#pragma once

#include "base/json.h"
#include "engine/node/node.h"

namespace berth::api {

engine::Node DecodeNode(const Json& object);

}  // namespace berth::api
