#include "kube/kubeconfig.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "base/crypto.h"
#include "kube/credentials.h"

namespace berth::kube {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class KubeconfigTest : public testing::Test {
 protected:
  ~KubeconfigTest() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, const std::string& text) {
    const std::filesystem::path path = folder_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  Result<Config> Load(const std::string& user, const std::string& cluster = "server: h") {
    return LoadConfig({.file = Write("config",
                                     "current-context: c\n"
                                     "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
                                     "clusters: [{name: k, cluster: {" +
                                         cluster +
                                         "}}]\n"
                                         "users: [{name: u, user: {" +
                                         user + "}}]")});
  }

  // A user whose plugin runs `script`, then prints a credential with the token $token.
  User WithPlugin(const std::string& script) {
    Write("bin/plugin", "#!/bin/sh\n" + script + R"(
      echo '{"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": "'"$token"'",
             "expirationTimestamp": "1970-01-01T01:00:00Z"}}')");
    return Load(
               "exec: {apiVersion: client.authentication.k8s.io/v1, command: bin/plugin, "
               "args: ['a; b'], env: [{name: WHO, value: me}], provideClusterInfo: true}")
        ->user;
  }

  const std::filesystem::path folder_ = std::filesystem::temp_directory_path() / RandomHex(8);
};

TEST_F(KubeconfigTest, MergesFilesWithTheFirstWinningAndPathsFromEachOwn) {
  const std::string first = Write("a/config", R"(
    current-context: dev
    users: [{name: me, user: {token: first}}])");
  Write("b/ca.pem", "authority");
  const std::string second = Write("b/config", R"(
    current-context: prod
    contexts: [{name: dev, context: {cluster: 1, user: me}}, {name: prod, context: {cluster: 2}}]
    clusters:
      - {name: 1, cluster: {server: "https://dev:6443/", certificate-authority: ca.pem}}
      - {name: 2, cluster: {server: prod, certificate-authority-data: aW5saW5l}}
    users: [{name: me, user: {token: second}}])");
  ConfigSources sources{.search_path = first + "::/no/such/file:" + second};
  const Config dev = *LoadConfig(sources);
  EXPECT_EQ(dev.server.url, "https://dev:6443");
  EXPECT_EQ(dev.server.authority, "authority");
  EXPECT_EQ(dev.user.token.bytes, "first");

  sources.context = "prod";
  EXPECT_EQ(LoadConfig(sources)->server.url, "https://prod");
  EXPECT_EQ(LoadConfig(sources)->server.authority, "inline");
  sources.context = "test";
  EXPECT_THAT(Message(LoadConfig(sources).status()), HasSubstr("\"test\" (there are: dev, prod)"));
}

TEST_F(KubeconfigTest, FallsBackOnTheServiceAccountButNotForANamedFile) {
  Write("ca.crt", "authority");
  ConfigSources sources{.home = folder_,
                        .service_host = "fd00::1",
                        .service_port = "443",
                        .service_account = folder_};
  EXPECT_EQ(LoadConfig(sources)->server.url, "https://[fd00::1]:443");
  EXPECT_EQ(LoadConfig(sources)->user.token.file, folder_ / "token");
  sources.file = folder_ / "typo";
  EXPECT_THAT(Message(LoadConfig(sources).status()), HasSubstr("typo: No such file"));
}

TEST_F(KubeconfigTest, NamesTheFault) {
  EXPECT_THAT(Message(Load("", "").status()), HasSubstr("cluster k: server is missing"));
  EXPECT_THAT(Message(Load("", "server: 'ftp://h'").status()), HasSubstr("not http"));
  EXPECT_THAT(Message(Load("client-key-data: '%%'").status()),
              HasSubstr("client-key-data: not base64"));
  EXPECT_THAT(Message(Load("client-key-data: eA==").status()), HasSubstr("given together"));
  EXPECT_THAT(Message(Load("auth-provider: {name: gcp}").status()), HasSubstr("auth-provider"));
  EXPECT_THAT(Message(Load("[").status()), HasSubstr("line 4"));
}

TEST_F(KubeconfigTest, ATokenFileIsRereadEachMinuteAndOnRefusal) {
  Write("token", "one\r\n");
  CredentialCache cache(Load("tokenFile: token")->user);
  const auto headers = [&](Duration at) { return (*cache.Get(Time(at)))->headers; };
  EXPECT_THAT(headers(0s), ElementsAre("Authorization: Bearer one"));
  Write("token", "two");
  EXPECT_THAT(headers(59s), ElementsAre("Authorization: Bearer one"));
  EXPECT_THAT(headers(60s), ElementsAre("Authorization: Bearer two"));
  Write("token", "three");
  cache.Reject(*cache.Get(Time(61s)));
  EXPECT_THAT(headers(61s), ElementsAre("Authorization: Bearer three"));
}

TEST_F(KubeconfigTest, ATokenCannotAddAHeader) {
  CredentialCache cache(Load(R"(token: "a\r\nX-Other: b")")->user);
  EXPECT_THAT(Message(cache.Get(Time()).status()), HasSubstr("line break"));
}

TEST_F(KubeconfigTest, APluginRunsAgainOnlyWhenItsAnswerExpires) {
  CredentialCache cache(WithPlugin(R"sh(
    case "$KUBERNETES_EXEC_INFO" in *'"server":"https://h"'*) echo >> "$0.runs";; esac
    token="$WHO $1 $(wc -l < "$0.runs")")sh"));
  EXPECT_THAT((*cache.Get(Time(0s)))->headers, ElementsAre("Authorization: Bearer me a; b 1"));
  EXPECT_THAT((*cache.Get(Time(59min)))->headers, ElementsAre("Authorization: Bearer me a; b 1"));
  EXPECT_THAT((*cache.Get(Time(1h)))->headers, ElementsAre("Authorization: Bearer me a; b 2"));
}

TEST_F(KubeconfigTest, AFailingPluginIsNamed) {
  EXPECT_THAT(Message(CredentialCache(WithPlugin("exit 3")).Get(Time()).status()),
              HasSubstr("bin/plugin: exited with status 3"));
  CredentialCache absent(
      Load("exec: {apiVersion: v, command: no-such-plugin, installHint: Get it}")->user);
  EXPECT_THAT(Message(absent.Get(Time()).status()), HasSubstr("Get it"));
}

}  // namespace
}  // namespace berth::kube
