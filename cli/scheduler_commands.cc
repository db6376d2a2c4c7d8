// The commands around the scheduler: scheduler, simulate, snapshot and explain.
#include "api/object.h"
#include "api/read_fields.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/reports.h"
#include "cli/table.h"
#include "kube/list_watch.h"
#include "scheduler/configuration_file.h"
#include "scheduler/scheduler.h"

namespace berth::cli {
namespace {

Result<engine::Registry> Plugins(const Flags& flags) {
  BERTH_ASSIGN(const engine::AcceleratorCatalog catalog, LoadAccelerators(flags));
  std::vector<std::string> resources;
  for (const engine::AcceleratorType& type : catalog) resources.push_back(type.resource);
  return engine::BuiltInPlugins(resources);
}

Result<std::unique_ptr<engine::Profile>> LoadProfile(const Flags& flags) {
  BERTH_ASSIGN(engine::Registry plugins, Plugins(flags));
  return scheduler::ConfigurationFile(flags.scheduler_conf, std::move(plugins)).Load();
}

Status ListAll(kube::Client& client, const api::Feed& feed,
               const std::function<void(Json)>& receive) {
  const Status status = kube::List(client, {feed.kind}, {}, receive).status();
  return feed.optional ? IgnoreNotFound(status) : status;
}

void Print(const Json& json, const std::string& format) {
  fmt::print("{}", format == "json" ? json.Dump() + "\n" : ToYaml(json));
}

}  // namespace

Status SchedulerCommand(const Flags& flags) {
  scheduler::Options options{.names = {flags.scheduler_names.begin(), flags.scheduler_names.end()},
                             .configuration = flags.scheduler_conf,
                             .dry_run = flags.dry_run};
  if (options.names.empty()) options.names = {"berth"};
  BERTH_ASSIGN(options.plugins, Plugins(flags));
  Flags effective = flags;
  effective.daemon.leader_elect &= !flags.dry_run;  // A Lease would be a write.
  return RunComponent(effective, "berth-scheduler", options, scheduler::Run);
}

Status SimulateCommand(const Flags& flags) {
  const Time now = Now();
  BERTH_ASSIGN(auto profile, LoadProfile(flags));
  BERTH_ASSIGN(const std::vector<InputObject> objects, ReadObjectFiles(flags.files, now));
  if (flags.one_by_one) profile->evicting.clear();
  Simulation simulation(std::move(profile), objects, {}, now);
  if (flags.one_by_one) {
    simulation.RunOneByOne();
  } else {
    simulation.RunTogether();
  }
  if (flags.output.empty()) {
    fmt::print("{}", OutcomeAsTable(simulation));
  } else {
    Print(OutcomeAsJson(simulation), flags.output);
  }
  return {};
}

Status SnapshotCommand(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, FindCluster(flags));
  kube::Client client(config);
  Json list{{"apiVersion", "v1"}, {"kind", "List"}, {"items", Json::Array()}};
  for (const api::Feed& feed : api::Feeds()) {
    BERTH_TRY(ListAll(client, feed, [&](const Json& object) {
      list.At("items").Push(api::KeepReadFields(feed.kind, object));
    }));
  }
  Print(list, flags.output);
  return {};
}

Status ExplainCommand(const Flags& flags) {
  BERTH_ASSIGN(auto profile, LoadProfile(flags));
  BERTH_ASSIGN(const kube::Config config, FindCluster(flags));
  kube::Client client(config);
  const api::Kind& kind = flags.explained_kind == "pod" ? api::kPod : api::kPodGroup;
  const std::string key = Json(flags.ns).TextOr(config.ns) + "/" + flags.explained_name;

  std::set<std::string> names(flags.scheduler_names.begin(), flags.scheduler_names.end());
  std::vector<InputObject> objects;
  std::string said;
  for (const api::Feed& feed : api::Feeds()) {
    if (!feed.is_read_by(profile->stores)) continue;
    BERTH_TRY(ListAll(client, feed, [&](const Json& object) {
      Status faults_show_as_obstacles;
      objects.push_back({&feed, api::Key(object), feed.decode(object, faults_show_as_obstacles)});
      if (&feed.kind != &api::kPod) return;
      const auto& pod = *objects.back().AsPod();
      if (key != (&kind == &api::kPod ? pod.Key() : pod.ns + "/" + pod.group)) return;
      if (flags.scheduler_names.empty()) names.insert(pod.scheduler);
      if (pod.node.empty() && said.empty())
        said = api::FindCondition(object, "PodScheduled")["message"].Text();
    }));
  }
  if (names.empty()) names = {"berth"};

  Simulation simulation(std::move(profile), objects, names, Now());
  simulation.RunTogether();
  BERTH_ASSIGN(const std::string explanation, Explain(simulation, kind, key));
  fmt::print("{}", explanation);
  // It differs if that scheduler has another configuration, or is not running.
  if (!said.empty() && explanation.find(said) == std::string::npos)
    fmt::print("\n{}", FormatTable({{"Its scheduler last said:", said}}));
  return {};
}

}  // namespace berth::cli
