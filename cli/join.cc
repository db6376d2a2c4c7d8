#include "cli/join.h"

#include "api/object.h"
#include "base/crypto.h"
#include "base/yaml.h"
#include "kube/discovery.h"

namespace berth::cli {
namespace {

constexpr const char* kLinkManifests =
#include "embedded/link.inc"
    ;

}  // namespace

Result<std::vector<Json>> LinkObjects(const JoinOptions& options, const api::JoinToken& token) {
  BERTH_ASSIGN(std::vector<Json> objects, ParseYamlDocuments(kLinkManifests));
  Json deployment = std::move(objects.back());
  objects.back() = api::NewSecret(
      "berth-join",
      {{"hub", options.hub}, {"cluster-name", options.cluster}, {"token", token.ToString()}});

  Json& pod = deployment.At("spec").At("template");
  // The link reads its settings when it starts, so new ones must restart it.
  pod.At("metadata").At("annotations").At("berth.sh/settings") =
      Sha256Hex(fmt::format("{} {} {}", options.hub, options.cluster, token.id));
  if (!options.image.empty())
    pod.At("spec").At("containers").Items()[0].At("image") = options.image;
  objects.push_back(std::move(deployment));
  return objects;
}

Status Install(kube::Client& client, const std::vector<Json>& objects) {
  kube::Discovery discovery(client);
  for (const Json& object : objects) {
    const std::string& kind = object["kind"].Text();
    BERTH_ASSIGN(const auto served, discovery.Resolve(object["apiVersion"].Text(), kind));
    BERTH_ASSIGN(const auto applied, client.Apply(served.kind, object));
    fmt::print("{} {} {}\n", kind, api::Key(object), applied.created ? "created" : "applied");
  }
  return {};
}

}  // namespace berth::cli
