// Hashes, random text and encodings.
#pragma once

#include <string>

#include "base/status.h"

namespace berth {

std::string Sha256Hex(const std::string& bytes);
std::string RandomHex(size_t bytes);

// Takes the same time wherever the texts differ.
bool SecretsEqual(const std::string& a, const std::string& b);

std::string ToBase64(const std::string& bytes);
Result<std::string> FromBase64(const std::string& text);

}  // namespace berth
