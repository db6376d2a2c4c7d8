#include "base/ssh_key.h"

#include <absl/cleanup/cleanup.h>
#include <openssl/core_names.h>
#include <openssl/pem.h>

#include "base/crypto.h"

namespace berth {
namespace {

// RFC 4251: a string follows its length, in four bytes.
std::string Framed(const std::string& bytes) {
  std::string framed;
  for (const int shift : {24, 16, 8, 0}) framed += static_cast<char>(bytes.size() >> shift);
  return framed + bytes;
}

// With room for a sign bit.
std::string SignedBytes(const BIGNUM* number) {
  std::string bytes(BN_num_bits(number) / 8 + 1, '\0');
  BN_bn2binpad(number, reinterpret_cast<unsigned char*>(bytes.data()),
               static_cast<int>(bytes.size()));
  return bytes;
}

}  // namespace

Result<SshKey> NewSshKey() {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{2048});
  BIO* pem = BIO_new(BIO_s_mem());
  BIGNUM* exponent = nullptr;
  BIGNUM* modulus = nullptr;
  const absl::Cleanup release = [&] {
    BN_free(modulus);
    BN_free(exponent);
    BIO_free(pem);
    EVP_PKEY_free(key);
  };
  if (!key || EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_RSA_E, &exponent) != 1 ||
      EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_RSA_N, &modulus) != 1 ||
      PEM_write_bio_PrivateKey_traditional(pem, key, nullptr, nullptr, 0, nullptr, nullptr) != 1) {
    return Error(Code::kInternal, "OpenSSL made no RSA key");
  }
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(pem, &text);
  const std::string wire =
      Framed("ssh-rsa") + Framed(SignedBytes(exponent)) + Framed(SignedBytes(modulus));
  return SshKey{{text, size}, "ssh-rsa " + ToBase64(wire) + "\n"};
}

}  // namespace berth
