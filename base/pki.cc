#include "base/pki.h"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace berth::pki {
namespace {

// Lets a peer whose clock is a little behind accept a new certificate.
constexpr auto kClockSkew = 5min;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Result<Owned<T>> Read(const std::string& pem, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                      void (*release)(T*), const char* what) {
  const Owned<BIO> bio(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  // Without a callback, OpenSSL would ask the terminal for the password of an encrypted block.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  Owned<T> object(read(bio.get(), nullptr, no_password, nullptr), release);
  if (!object) return Invalid("not a PEM {}", what);
  return object;
}

Result<Owned<EVP_PKEY>> ReadKey(const std::string& pem) {
  return Read(pem, PEM_read_bio_PrivateKey, EVP_PKEY_free, "private key");
}

Result<Owned<X509>> ReadCertificate(const std::string& pem) {
  return Read(pem, PEM_read_bio_X509, X509_free, "certificate");
}

Result<Owned<EVP_PKEY>> RequestedKey(const std::string& pem) {
  BERTH_ASSIGN(auto request, Read(pem, PEM_read_bio_X509_REQ, X509_REQ_free, "signing request"));
  Owned<EVP_PKEY> key(X509_REQ_get_pubkey(request.get()), EVP_PKEY_free);
  if (!key || X509_REQ_verify(request.get(), key.get()) != 1) {
    return Invalid("the signing request is not signed by its key");
  }
  return key;
}

template <class Writer>
std::string ToPem(const Writer& write) {
  const Owned<BIO> bio(BIO_new(BIO_s_mem()), BIO_free_all);
  if (write(bio.get()) != 1) std::abort();
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(bio.get(), &data);
  return {data, size};
}

// Naming the string's type skips OpenSSL's limit of 64 characters, which OCM's names exceed.
bool AddNames(X509* certificate, int field, const std::vector<std::string>& values) {
  return std::ranges::all_of(values, [&](const std::string& value) {
    return value.empty() ||
           X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), field, V_ASN1_UTF8STRING,
                                      reinterpret_cast<const unsigned char*>(value.data()),
                                      static_cast<int>(value.size()), -1, 0) == 1;
  });
}

bool AddExtension(X509* certificate, int field, const std::string& value) {
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, field, value.c_str()),
                                        X509_EXTENSION_free);
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

bool AddUsage(X509* certificate, const UserNames& names, Usage usage) {
  if (usage == Usage::kAuthority) {
    return AddExtension(certificate, NID_basic_constraints, "critical,CA:TRUE,pathlen:0") &&
           AddExtension(certificate, NID_key_usage, "critical,keyCertSign");
  }
  const bool server = usage == Usage::kServer;
  return AddExtension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
         AddExtension(certificate, NID_key_usage, "critical,digitalSignature") &&
         AddExtension(certificate, NID_ext_key_usage, server ? "serverAuth" : "clientAuth") &&
         (!server || AddExtension(certificate, NID_subject_alt_name, "DNS:" + names.user));
}

bool SetTime(ASN1_TIME* field, Time time) {
  return ASN1_TIME_set(field, time.time_since_epoch() / 1s) != nullptr;
}

// With no issuer, the certificate is its own.
Result<std::string> Certify(EVP_PKEY* key, const UserNames& names, Usage usage, Time not_after,
                            const X509* issuer, EVP_PKEY* issuer_key) {
  const Owned<X509> owned(X509_new(), X509_free);
  const Owned<BIGNUM> serial(BN_new(), BN_free);
  X509* made = owned.get();
  const bool signed_ok =
      X509_set_version(made, X509_VERSION_3) && X509_set_pubkey(made, key) &&
      BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(made)) &&
      SetTime(X509_getm_notBefore(made), Now() - kClockSkew) &&
      SetTime(X509_getm_notAfter(made), not_after) &&
      AddNames(made, NID_organizationName, names.groups) &&
      AddNames(made, NID_organizationalUnitName, names.units) &&
      AddNames(made, NID_commonName, {names.user}) && AddUsage(made, names, usage) &&
      X509_set_issuer_name(made, X509_get_subject_name(issuer ? issuer : made)) &&
      X509_sign(made, issuer_key, EVP_sha256());
  if (!signed_ok) return Invalid("cannot sign a certificate for {}", names.user);
  return ToPem([&](BIO* bio) { return PEM_write_bio_X509(bio, made); });
}

Result<std::string> CertifyRequest(const KeyPair& authority, const std::string& request,
                                   const UserNames& names, Usage usage, Time not_after) {
  BERTH_ASSIGN(const auto issuer, ReadCertificate(authority.certificate));
  BERTH_ASSIGN(const auto issuer_key, ReadKey(authority.key));
  if (X509_check_private_key(issuer.get(), issuer_key.get()) != 1) {
    return Invalid("the CA's key is not that of its certificate");
  }
  BERTH_ASSIGN(const auto key, RequestedKey(request));
  return Certify(key.get(), names, usage, not_after, issuer.get(), issuer_key.get());
}

std::string NameField(const X509* certificate, int field) {
  std::array<char, 256> text{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), field, text.data(), text.size());
  return text.data();
}

Time ToTime(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return Time(std::chrono::seconds(timegm(&parts)));
}

}  // namespace

std::string NewKey() {
  const Owned<EVP_PKEY> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  return ToPem([&](BIO* bio) {
    return PEM_write_bio_PrivateKey(bio, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

Result<std::string> NewRequest(const std::string& key) {
  BERTH_ASSIGN(const auto parsed, ReadKey(key));
  const Owned<X509_REQ> request(X509_REQ_new(), X509_REQ_free);
  if (!X509_REQ_set_pubkey(request.get(), parsed.get()) ||
      !X509_REQ_sign(request.get(), parsed.get(), EVP_sha256())) {
    return Invalid("cannot sign a request with this key");
  }
  return ToPem([&](BIO* bio) { return PEM_write_bio_X509_REQ(bio, request.get()); });
}

Result<std::string> PublicKeyOf(const std::string& request) {
  BERTH_ASSIGN(const auto key, RequestedKey(request));
  return ToPem([&](BIO* bio) { return PEM_write_bio_PUBKEY(bio, key.get()); });
}

Result<KeyPair> NewAuthority(const std::string& name, Time not_after) {
  KeyPair authority{.key = NewKey()};
  BERTH_ASSIGN(const auto key, ReadKey(authority.key));
  BERTH_ASSIGN(authority.certificate,
               Certify(key.get(), {name}, Usage::kAuthority, not_after, nullptr, key.get()));
  return authority;
}

Result<std::string> Sign(const KeyPair& authority, const std::string& request,
                         const Subject& subject, Usage usage, Time not_after) {
  return CertifyRequest(authority, request,
                        {subject.common_name, {subject.organization}, {subject.unit}}, usage,
                        not_after);
}

Result<std::string> SignForUser(const KeyPair& authority, const std::string& request,
                                const UserNames& names, Time not_after) {
  return CertifyRequest(authority, request, names, Usage::kClient, not_after);
}

Result<CertificateFacts> Inspect(const std::string& certificate) {
  BERTH_ASSIGN(const auto parsed, ReadCertificate(certificate));
  const X509* x509 = parsed.get();
  return CertificateFacts{{NameField(x509, NID_commonName), NameField(x509, NID_organizationName),
                           NameField(x509, NID_organizationalUnitName)},
                          ToTime(X509_get0_notBefore(x509)),
                          ToTime(X509_get0_notAfter(x509))};
}

}  // namespace berth::pki
