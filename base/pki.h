// P-256 keys and X.509 certificates, all as PEM text.
#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "base/time.h"

namespace berth::pki {

struct KeyPair {
  std::string certificate;
  std::string key;
};

struct Subject {
  std::string common_name;
  std::string organization;
  std::string unit;

  bool operator==(const Subject&) const = default;
};

// As Kubernetes reads a client certificate.
struct UserNames {
  std::string user;
  std::vector<std::string> groups;
  std::vector<std::string> units;
};

struct CertificateFacts {
  Subject subject;
  Time not_before;
  Time not_after;
};

enum class Usage { kAuthority, kServer, kClient };

std::string NewKey();

// A signing request, which proves that its sender holds `key`.
Result<std::string> NewRequest(const std::string& key);

// The public key of a signing request whose signature holds.
Result<std::string> PublicKeyOf(const std::string& request);

Result<KeyPair> NewAuthority(const std::string& name, Time not_after);

// Certifies the key of `request`. Nothing else in the request is trusted. A server's certificate
// is for the DNS name in its common name.
Result<std::string> Sign(const KeyPair& authority, const std::string& request,
                         const Subject& subject, Usage usage, Time not_after);

// As Sign, for a client.
Result<std::string> SignForUser(const KeyPair& authority, const std::string& request,
                                const UserNames& names, Time not_after);

Result<CertificateFacts> Inspect(const std::string& certificate);

}  // namespace berth::pki
