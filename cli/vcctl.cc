#include "cli/vcctl.h"

#include <absl/strings/ascii.h>

#include "api/object.h"

namespace berth::cli {

void VcctlFlags::AddTo(Command command) {
  command.Add("-k,--kubeconfig", cluster.kubeconfig, "The kubeconfig file");
  command.Add("--context", cluster.context, "The kubeconfig's context");
  command.Add("-s,--master", master, "The API server's address, if not the kubeconfig's");
}

Result<kube::Config> VcctlFlags::Find() const {
  BERTH_ASSIGN(kube::Config config, cluster.Find());
  if (!master.empty())
    config.server.url = master.find("://") == std::string::npos ? "https://" + master : master;
  return config;
}

Status Explained(const api::Kind& kind, const Status& status) {
  // The server names the missing object in quotes, and nothing if it lacks the whole kind.
  if (!absl::IsNotFound(status) || Message(status).find('"') != std::string::npos) return status;
  return Error(Code::kNotFound, "this cluster does not serve {}.{}; Berth's addon installs them",
               kind.plural, kind.group);
}

Result<Json> GetObject(kube::Client& client, const kube::Ref& ref) {
  if (ref.name.empty()) return Invalid("the name is empty");
  Result<Json> object = client.Get(ref);
  if (!object.ok()) return Explained(ref.kind, object.status());
  return object;
}

Result<std::vector<Json>> ListObjects(kube::Client& client,
                                      const kube::Subscription& subscription) {
  std::vector<Json> objects;
  const auto keep = [&](Json object) { objects.push_back(std::move(object)); };
  BERTH_TRY(Explained(subscription.kind, kube::List(client, subscription, {}, keep).status()));
  return objects;
}

Status Order(kube::Client& client, const api::Kind& kind, const Json& target,
             const std::string& action) {
  const Json owner = api::OwnedBy(kind, target);
  const Json command{{"apiVersion", api::kCommand.ApiVersion()},
                     {"kind", api::kCommand.name},
                     {"metadata",
                      {{"namespace", target["metadata"]["namespace"].TextOr("default")},
                       {"generateName", absl::AsciiStrToLower(action) + "-"},
                       {"ownerReferences", owner}}},
                     {"action", action},
                     {"target", owner.Items().front()}};
  return Explained(api::kCommand, client.Create(api::kCommand, command).status());
}

Json AsList(const std::vector<Json>& objects) {
  Json list{{"apiVersion", "v1"}, {"kind", "List"}, {"items", Json::Array()}};
  for (const Json& object : objects) list.At("items").Push(object);
  return list;
}

}  // namespace berth::cli
