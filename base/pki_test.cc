#include "base/pki.h"

#include <gtest/gtest.h>

namespace berth::pki {
namespace {

TEST(Pki, ACertificateSaysWhatItsSignerChose) {
  const Time expiry = std::chrono::floor<std::chrono::seconds>(Now() + 1h);
  const Subject subject{std::string(63, 'c'), "join", "link"};
  const auto certificate =
      Sign(*NewAuthority("ca", expiry), *NewRequest(NewKey()), subject, Usage::kClient, expiry);
  EXPECT_EQ(Inspect(*certificate)->subject, subject);
  EXPECT_EQ(Inspect(*certificate)->not_after, expiry);
}

TEST(Pki, SignsLongUserNamesButNotWithAnotherCertificatesKey) {
  KeyPair authority = *NewAuthority("ca", Now() + 1h);
  const UserNames names{std::string(120, 'u'), {"first", "second"}};
  const std::string request = *NewRequest(NewKey());
  EXPECT_EQ(Inspect(*SignForUser(authority, request, names, Now() + 1h))->subject,
            (Subject{names.user, "first"}));
  authority.key = NewKey();
  EXPECT_FALSE(SignForUser(authority, request, names, Now() + 1h).ok());
}

TEST(Pki, RequestsOfOneKeyShowOnePublicKey) {
  const std::string key = NewKey();
  EXPECT_EQ(*PublicKeyOf(*NewRequest(key)), *PublicKeyOf(*NewRequest(key)));
  EXPECT_NE(*PublicKeyOf(*NewRequest(key)), *PublicKeyOf(*NewRequest(NewKey())));
}

TEST(Pki, RefusesARequestWithABadSignature) {
  std::string request = *NewRequest(NewKey());
  char& digit = request[request.find("-----END") - 12];
  digit = digit == 'A' ? 'B' : 'A';
  EXPECT_FALSE(PublicKeyOf(request).ok());
}

}  // namespace
}  // namespace berth::pki
