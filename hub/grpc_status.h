#pragma once

#include <grpcpp/support/status.h>

#include "base/status.h"

namespace berth::hub {

// The two sets of codes are the same.
inline grpc::Status ToGrpc(const Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), Message(status)};
}

}  // namespace berth::hub
