#pragma once

#include <string>

#include "base/status.h"

namespace berth {

// Reads a whole file or pipe.
Result<std::string> ReadFileUpTo(const std::string& path, size_t mebibytes);

inline Result<std::string> ReadFile(const std::string& path) { return ReadFileUpTo(path, 16); }

// Reads a file that holds one token, without the white space or byte-order mark around it.
Result<std::string> ReadTokenFile(const std::string& path);

}  // namespace berth
