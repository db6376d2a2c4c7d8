#pragma once

#include <string>

#include "base/status.h"

namespace berth {

struct SshKey {
  std::string private_key;  // PEM.
  std::string public_key;   // A line of authorized_keys.
};

// RSA, of 2048 bits.
Result<SshKey> NewSshKey();

}  // namespace berth
