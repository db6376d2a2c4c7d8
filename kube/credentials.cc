#include "kube/credentials.h"

#include <absl/strings/ascii.h>
#include <unistd.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/file.h"
#include "kube/subprocess.h"

namespace berth::kube {
namespace {

constexpr auto kRereadPeriod = 1min;
constexpr auto kExpiryMargin = 10s;

// The status of the plugin's ExecCredential.
Result<Json> AskPlugin(const ExecPlugin& plugin) {
  const bool interactive = plugin.interactive_mode != "Never" && isatty(STDIN_FILENO);
  if (plugin.interactive_mode == "Always" && !interactive) return Invalid("needs a terminal");
  Json request{{"apiVersion", plugin.api_version},
               {"kind", "ExecCredential"},
               {"spec", {{"interactive", interactive}}}};
  if (!plugin.cluster.IsNull()) request.At("spec").At("cluster") = plugin.cluster;
  StringMap env = plugin.env;
  env["KUBERNETES_EXEC_INFO"] = request.Dump();

  const auto output = RunProgram(plugin.argv, env, interactive, interactive ? 10min : 1min);
  if (absl::IsNotFound(output.status())) {
    return Invalid("{}. {}", Message(output.status()), plugin.install_hint);
  }
  BERTH_TRY(output.status());
  BERTH_ASSIGN(const Json answer, Json::Parse(*output));
  if (answer["apiVersion"].Text() != plugin.api_version) {
    return Invalid("answered in version \"{}\", but the kubeconfig names {}",
                   answer["apiVersion"].Text(), plugin.api_version);
  }
  const Json& status = answer["status"];
  if (status["token"].Empty() && status["clientCertificateData"].Empty()) {
    return Invalid("returned neither a token nor a certificate");
  }
  return status;
}

Result<Credentials> Fetch(const User& user, Time now) {
  Credentials made{.headers = user.impersonation};
  const auto current = [&](const Material& material, auto read) -> Result<std::string> {
    if (material.file.empty()) return material.bytes;
    made.stale_at = now + kRereadPeriod;
    return read(material.file);
  };
  BERTH_ASSIGN(std::string token, current(user.token, ReadTokenFile));
  BERTH_ASSIGN(made.certificate, current(user.certificate, ReadFile));
  BERTH_ASSIGN(made.key, current(user.key, ReadFile));

  if (user.exec && token.empty() && made.certificate.empty() && user.basic.empty()) {
    BERTH_ASSIGN(const Json status,
                 Within("exec plugin " + user.exec->argv.front(), AskPlugin(*user.exec)));
    token = status["token"].Text();
    made.certificate = status["clientCertificateData"].Text();
    made.key = status["clientKeyData"].Text();
    if (const auto expiry = ParseTime(status["expirationTimestamp"].Text())) {
      made.stale_at = std::max<Time>(*expiry - kExpiryMargin, now + 1s);
    }
  }
  absl::StripAsciiWhitespace(&token);
  if (!token.empty()) {
    made.headers.push_back("Authorization: Bearer " + token);
  } else if (!user.basic.empty()) {
    made.headers.push_back("Authorization: Basic " + ToBase64(user.basic));
  }
  for (const std::string& header : made.headers) {
    if (std::ranges::any_of(header, absl::ascii_iscntrl)) {
      return Invalid("the value for {} holds a line break or another control character",
                     header.substr(0, header.find(':')));
    }
  }
  return made;
}

}  // namespace

Result<std::shared_ptr<const Credentials>> CredentialCache::Get(Time now) {
  const std::lock_guard lock(mutex_);
  if (!current_ || now >= current_->stale_at) {
    Result<Credentials> fetched = Fetch(user_, now);
    // Always this code: callers would take a missing file's "not found" for a missing object.
    if (!fetched.ok()) return Status(Code::kUnauthenticated, fetched.status().message());
    current_ = std::make_shared<const Credentials>(*std::move(fetched));
  }
  return current_;
}

void CredentialCache::Reject(const std::shared_ptr<const Credentials>& refused) {
  const std::lock_guard lock(mutex_);
  if (current_ == refused) current_.reset();
}

}  // namespace berth::kube
