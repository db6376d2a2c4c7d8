// The commands addon enable, addon disable and addon status.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "api/addon_names.h"
#include "api/object.h"
#include "base/spelling.h"
#include "cli/commands.h"
#include "cli/common_flags.h"
#include "cli/table.h"
#include "kube/list_watch.h"

namespace berth::cli {
namespace {

struct AddonFlags {
  ClusterFlags hub;
  std::string addon;
  std::vector<std::string> clusters;
  std::string addon_template;
  std::vector<std::string> configs;
  std::string output;
};

Result<std::vector<Json>> ListAll(kube::Client& client, const kube::Subscription& subscription) {
  std::vector<Json> all;
  BERTH_TRY(kube::List(client, subscription, {}, [&](Json object) {
              all.push_back(std::move(object));
            }).status());
  return all;
}

// Fails, naming the nearest, if there is no such object.
Result<Json> Require(kube::Client& client, const api::Kind& kind, const std::string& key) {
  const auto [ns, name] = api::SplitKey(key);
  BERTH_ASSIGN(Json object, client.Find({kind, ns, name}));
  if (!object.IsNull()) return object;
  std::vector<std::string> names;
  for (const Json& other : ListAll(client, {kind, ns}).value_or(std::vector<Json>())) {
    names.push_back(api::Key(other));
  }
  if (names.empty()) return Invalid("there is no {} {}; is this the hub?", kind.name, key);
  return Unknown(kind.name, key, names);
}

// Nothing is changed until every name is known to be right.
Result<Json> CheckNames(kube::Client& client, const AddonFlags& flags) {
  BERTH_ASSIGN(Json addon, Require(client, api::kClusterManagementAddOn, flags.addon));
  for (const std::string& cluster : flags.clusters) {
    BERTH_TRY(Require(client, api::kManagedCluster, cluster).status());
  }
  return addon;
}

Result<Json> ChosenConfigs(kube::Client& client, const AddonFlags& flags) {
  Json configs;
  const auto add = [&](const api::Kind& kind, const std::string& key) -> Status {
    BERTH_ASSIGN(const Json object, Require(client, kind, key));
    Json& config = configs.Push(
        {{"group", kind.group}, {"resource", kind.plural}, {"name", api::Name(object)}});
    if (!api::Namespace(object).empty()) config.At("namespace") = api::Namespace(object);
    return {};
  };
  if (!flags.addon_template.empty()) BERTH_TRY(add(api::kAddOnTemplate, flags.addon_template));
  for (const std::string& key : flags.configs) BERTH_TRY(add(api::kAddOnDeploymentConfig, key));
  return configs;
}

Status MarkDisabled(kube::Client& client, const std::string& cluster, const std::string& addon,
                    bool disabled) {
  const std::string key = api::AddOnDisabledAnnotation(addon);
  BERTH_ASSIGN(const Json object, client.Get({api::kManagedCluster, "", cluster}));
  if (api::Annotation(object, key).empty() != disabled) return {};
  const Json annotations{{key, disabled ? "true" : Json()}};
  return client
      .MergePatch({api::kManagedCluster, "", cluster},
                  {{"metadata", {{"annotations", annotations}}}})
      .status();
}

Status EnableOn(kube::Client& client, const std::string& cluster, const std::string& addon,
                Json configs) {
  const kube::Ref ref{api::kManagedClusterAddOn, cluster, addon};
  BERTH_ASSIGN(const Json present, client.Find(ref));
  if (api::IsDeleting(present))
    return Invalid("{} is still being removed; try again afterwards", addon);
  if (present.IsNull()) {
    Json made = api::NewObject(ref.kind, cluster, addon);
    made.At("spec") = configs.IsNull() ? Json::Object() : Json{{"configs", configs}};
    BERTH_TRY(client.Create(ref.kind, made).status());
  } else if (!configs.IsNull()) {
    const Json named = configs;
    for (const Json& config : present["spec"]["configs"].Items()) {
      if (named.Find("resource", config["resource"].Text()).IsNull()) configs.Push(config);
    }
    BERTH_TRY(client.MergePatch(ref, {{"spec", {{"configs", configs}}}}).status());
  }
  return MarkDisabled(client, cluster, addon, false);
}

Status Enable(const AddonFlags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  kube::Client client(config);
  BERTH_TRY(CheckNames(client, flags).status());
  BERTH_ASSIGN(const Json configs, ChosenConfigs(client, flags));
  for (const std::string& cluster : flags.clusters) {
    BERTH_TRY(Within("cluster " + cluster, EnableOn(client, cluster, flags.addon, configs)));
    fmt::print("{} is enabled on {}\n", flags.addon, cluster);
  }
  return {};
}

Status DisableOn(kube::Client& client, const std::string& cluster, const std::string& addon,
                 bool by_placement) {
  if (by_placement) BERTH_TRY(MarkDisabled(client, cluster, addon, true));
  BERTH_ASSIGN(const Json present, client.Find({api::kManagedClusterAddOn, cluster, addon}));
  return present.IsNull() ? Status() : client.Delete(api::kManagedClusterAddOn, present);
}

Status Disable(const AddonFlags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json addon, CheckNames(client, flags));
  const bool by_placement = addon["spec"]["installStrategy"]["type"].Text() == "Placements";
  if (by_placement && !client.Find({api::kClusterManager}).value_or(Json())["items"].Empty()) {
    return Invalid("OCM runs this hub and would install {} again; change its Placement instead",
                   flags.addon);
  }
  for (const std::string& cluster : flags.clusters) {
    BERTH_TRY(Within("cluster " + cluster, DisableOn(client, cluster, flags.addon, by_placement)));
    fmt::print("{} is disabled on {}\n", flags.addon, cluster);
  }
  return {};
}

// The most pressing thing that an installation's conditions say.
Json Describe(const Json& installation) {
  const auto condition = [&](const char* type) -> const Json& {
    return api::FindCondition(installation, type);
  };
  std::string state = condition("Progressing")["reason"].TextOr("Waiting");
  std::string message;
  if (api::IsDeleting(installation)) {
    state = "Removing";
    message = condition("HookManifestCompleted")["message"].Text();
  } else if (condition("Configured")["status"].Text() == "False") {
    message = condition("Configured")["message"].Text();
  } else if (state == "Failed" || state == "Progressing") {
    message = condition("Progressing")["message"].Text();
  }
  for (const char* type : {"RegistrationApplied", "Available", "Supported"}) {
    if (message.empty() && !api::HasTrueCondition(installation, type)) {
      message = condition(type)["message"].Text();
    }
  }
  if (condition("Configured")["reason"].Text() == api::kAwaitingRolloutReason) {
    if (state == "Completed") state = "Waiting";
    if (message.empty()) message = condition("Configured")["message"].Text();
  }
  const Json& references = installation["status"]["configReferences"];
  return {{"addon", api::Name(installation)},
          {"cluster", api::Namespace(installation)},
          {"available", condition("Available")["status"].TextOr("Unknown")},
          {"state", state},
          {"template",
           references.Find("resource", api::kAddOnTemplate.plural)["desiredConfig"]["name"].Text()},
          {"message", message}};
}

void AddRollouts(const Json& addon, Json& rollouts) {
  for (const Json& progression : addon["status"]["installProgressions"].Items()) {
    const Json& progress = progression["conditions"].Find("type", "Progressing");
    rollouts.Push(
        {{"addon", api::Name(addon)},
         {"placement", progression["namespace"].Text() + "/" + progression["name"].Text()},
         {"state", progress["reason"].Text()},
         {"message", progress["message"].Text()}});
  }
}

std::string Tabulate(const Json& entries, const std::vector<std::string>& fields) {
  std::vector<Row> rows(1);
  for (const std::string& field : fields) rows[0].push_back(absl::AsciiStrToUpper(field));
  for (const Json& entry : entries.Items()) {
    Row& row = rows.emplace_back();
    for (const std::string& field : fields) row.push_back(entry[field].Text());
  }
  return FormatTable(std::move(rows));
}

Status ShowStatus(const AddonFlags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  kube::Client client(config);
  for (const std::string& cluster : flags.clusters) {
    BERTH_TRY(Require(client, api::kManagedCluster, cluster).status());
  }
  const Result<std::vector<Json>> addons = ListAll(client, {api::kClusterManagementAddOn});
  if (absl::IsNotFound(addons.status())) {
    return Invalid("this cluster does not serve ClusterManagementAddOns; is it the hub?");
  }
  BERTH_TRY(addons.status());
  BERTH_ASSIGN(const std::vector<Json> installations, ListAll(client, {api::kManagedClusterAddOn}));
  const auto asked_for = [&](const Json& object) {
    return flags.addon.empty() || api::Name(object) == flags.addon;
  };
  // A deleted addon is still of interest while its hooks run.
  if (!flags.addon.empty() && std::ranges::none_of(installations, asked_for)) {
    BERTH_TRY(Require(client, api::kClusterManagementAddOn, flags.addon).status());
  }

  Json clusters = Json::Array();
  Json rollouts = Json::Array();
  for (const Json& installation : installations) {
    if (asked_for(installation) &&
        (flags.clusters.empty() ||
         std::ranges::count(flags.clusters, api::Namespace(installation)) > 0)) {
      clusters.Push(Describe(installation));
    }
  }
  for (const Json& addon : *addons) {
    if (asked_for(addon)) AddRollouts(addon, rollouts);
  }
  if (!flags.output.empty()) {
    Print({{"clusters", clusters}, {"rollouts", rollouts}}, flags.output);
    return {};
  }
  fmt::print("{}", clusters.Empty() ? "nothing is installed\n"
                                    : Tabulate(clusters, {"addon", "cluster", "available", "state",
                                                          "template", "message"}));
  if (!rollouts.Empty()) {
    fmt::print("\n{}", Tabulate(rollouts, {"addon", "placement", "state", "message"}));
  }
  return {};
}

std::string CheckName(const std::string& name) {
  return name.empty() || name.find('/') != std::string::npos
             ? "expected a name, but got \"" + name + "\""
             : "";
}

std::string CheckConfigKey(const std::string& key) {
  const auto [ns, name] = api::SplitKey(key);
  return ns.empty() || !CheckName(name).empty() ? "expected NAMESPACE/NAME, but got " + key : "";
}

AddonFlags& AddTargets(Command command, Status (*run)(const AddonFlags&), bool required) {
  AddonFlags& flags = command.Runs(run);
  flags.hub.AddTo(command);
  const Option addon =
      command.Add("addon", flags.addon, "The ClusterManagementAddOn").Check(CheckName);
  const Option clusters =
      command.Add("--clusters,--cluster-name", flags.clusters, "The clusters' names")
          .CommaSeparated()
          .OnePerFlag()
          .Check(CheckName);
  if (required) {
    addon.Required();
    clusters.Required();
  }
  return flags;
}

}  // namespace

void AddAddonCommands(Command berth) {
  const Command group = berth.Group("addon", "Manage addons, on the hub");
  const Command enable = group.Sub("enable", "Install an addon on clusters");
  AddonFlags& flags = AddTargets(enable, Enable, true);
  enable.Add("--template", flags.addon_template, "An AddOnTemplate, instead of the addon's own")
      .Check(CheckName);
  enable.Add("--config", flags.configs, "An AddOnDeploymentConfig, instead of the addon's own")
      .Placeholder("NAMESPACE/NAME")
      .OnePerFlag()
      .Check(CheckConfigKey);
  AddTargets(group.Sub("disable", "Remove an addon from clusters, and keep it off them"), Disable,
             true);
  const Command status = group.Sub("status", "Show addons' health and rollouts");
  AddOutput(status, AddTargets(status, ShowStatus, false).output);
}

}  // namespace berth::cli
