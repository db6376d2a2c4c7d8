#include "base/file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <array>
#include <fstream>
#include <iostream>
#include <system_error>

namespace berth {

Result<std::string> ReadFileUpTo(const std::string& path, size_t mebibytes) {
  // Opening standard input anew needs a permission that a container's user may lack.
  std::ifstream opened;
  const bool is_standard_input = path == "/dev/stdin";
  if (!is_standard_input) opened.open(path, std::ios::binary);
  std::istream& file = is_standard_input ? std::cin : opened;
  std::string text;
  std::array<char, 16384> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), file.gcount());
    if (text.size() > mebibytes << 20) return Invalid("{} is larger than {} MiB", path, mebibytes);
  }
  if (!file.eof()) {
    const int cause = errno;
    return Error(cause == ENOENT ? Code::kNotFound : Code::kFailedPrecondition,
                 "cannot read {}: {}", path, std::generic_category().message(cause));
  }
  return text;
}

Result<std::string> ReadTokenFile(const std::string& path) {
  BERTH_ASSIGN(const std::string text, ReadFile(path));
  return std::string(absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF")));
}

}  // namespace berth
