#pragma once

#include <string>

#include "base/status.h"

namespace berth {

// Reads a whole file or pipe of at most 16 MiB.
Result<std::string> ReadFile(const std::string& path);

// Reads a file that holds one token, without the white space or byte-order mark around it.
Result<std::string> ReadTokenFile(const std::string& path);

}  // namespace berth
