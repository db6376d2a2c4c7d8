#include "api/join_token.h"

#include <absl/strings/str_split.h>

#include "base/crypto.h"

namespace berth::api {
namespace {

constexpr const char* kFormat = "berth1";
constexpr size_t kIdBytes = 8;
constexpr size_t kSecretBytes = 24;
constexpr size_t kHashBytes = 32;

bool IsHex(const std::string& text, size_t bytes) {
  return text.size() == 2 * bytes &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

JoinToken JoinToken::Generate(const std::string& authority_certificate) {
  return {RandomHex(kIdBytes), RandomHex(kSecretBytes), Sha256Hex(authority_certificate)};
}

Result<JoinToken> JoinToken::Parse(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, '.');
  if (parts.size() != 4 || parts[0] != kFormat || !IsHex(parts[1], kIdBytes) ||
      !IsHex(parts[2], kSecretBytes) || !IsHex(parts[3], kHashBytes)) {
    return Invalid("not a join token: expected the one line, in UTF-8, that `berth token` prints");
  }
  return JoinToken{parts[1], parts[2], parts[3]};
}

std::string JoinToken::ToString() const {
  return fmt::format("{}.{}.{}.{}", kFormat, id, secret, authority_hash);
}

bool JoinToken::Pins(const std::string& authority_certificate) const {
  return Sha256Hex(authority_certificate) == authority_hash;
}

}  // namespace berth::api
