// The commands around the scheduler: scheduler, simulate, snapshot and explain.
#include <malloc.h>

#include "api/object.h"
#include "api/read_fields.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/fleet_simulation.h"
#include "cli/reports.h"
#include "cli/table.h"
#include "kube/list_watch.h"
#include "scheduler/configuration_file.h"
#include "scheduler/scheduler.h"

namespace berth::cli {
namespace {

// Each command binds and reads its own.
struct Flags {
  DaemonFlags daemon;
  std::string accelerators;
  std::string output;
  std::vector<std::string> scheduler_names;
  std::string scheduler_conf;
  bool dry_run = false;
  std::vector<std::string> files;
  std::vector<std::string> clusters;
  bool one_by_one = false;
  const api::Kind* explained_kind = nullptr;
  std::string explained_name;
};

Result<engine::Registry> Plugins(const Flags& flags) {
  BERTH_ASSIGN(const engine::AcceleratorCatalog catalog, LoadAccelerators(flags.accelerators));
  return engine::BuiltInPlugins(engine::ResourcesOf(catalog));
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

Status SchedulerCommand(const Flags& flags) {
  // Its many threads mostly wait, and each would keep an arena of freed memory to itself.
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): no thread has started yet.
  scheduler::Options options{.names = {flags.scheduler_names.begin(), flags.scheduler_names.end()},
                             .configuration = flags.scheduler_conf,
                             .dry_run = flags.dry_run};
  if (options.names.empty()) options.names = {"berth"};
  BERTH_ASSIGN(options.plugins, Plugins(flags));
  DaemonFlags daemon = flags.daemon;
  daemon.leader_elect &= !flags.dry_run;  // A Lease would be a write.
  return RunDaemon(daemon, "berth-scheduler", options, scheduler::Run);
}

Status SimulateFleetCommand(const Flags& flags) {
  SimulatedFleet fleet{flags.clusters, flags.files, flags.scheduler_conf};
  BERTH_ASSIGN(fleet.accelerators, LoadAccelerators(flags.accelerators));
  BERTH_ASSIGN(const Json outcome, SimulateFleet(fleet));
  Show(outcome, flags.output, DecisionsAsTable(outcome));
  return {};
}

Status SimulateCommand(const Flags& flags) {
  if (!flags.clusters.empty()) return SimulateFleetCommand(flags);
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
  BERTH_ASSIGN(const kube::Config config, flags.daemon.cluster.Find());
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
  BERTH_ASSIGN(const kube::Config config, flags.daemon.cluster.Find());
  kube::Client client(config);
  const api::Kind& kind = *flags.explained_kind;
  const std::string key = config.ns + "/" + flags.explained_name;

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

void AddConfiguration(Command command, Flags& flags) {
  command.Add("--scheduler-conf", flags.scheduler_conf, "A configuration file in Volcano's format");
  AddAccelerators(command, flags.accelerators);
}

void AddSchedulerNames(Command command, Flags& flags, const std::string& fallback) {
  command
      .Add("--scheduler-name", flags.scheduler_names,
           "Take the pods with this schedulerName; repeatable")
      .OnePerFlag()
      .DefaultText(fallback);
}

void AddScheduler(Command command) {
  Flags& flags = command.Runs(SchedulerCommand);
  flags.daemon.AddTo(command);
  AddConfiguration(command, flags);
  AddSchedulerNames(command, flags, "berth");
  command.Add("--dry-run", flags.dry_run, "Log the decisions, and write nothing");
}

void AddSimulate(Command command) {
  Flags& flags = command.Runs(SimulateCommand);
  AddConfiguration(command, flags);
  command.Add("-f,--filename", flags.files, "Files or folders; - for standard input").Required();
  const Option clusters =
      command.Add("--cluster", flags.clusters, "Simulate a fleet, of these snapshots; repeatable")
          .OnePerFlag()
          .Placeholder("NAME=FILE")
          .Check([](const std::string& text) {
            const size_t equals = text.find('=');
            return equals != std::string::npos && api::IsDnsLabel(text.substr(0, equals))
                       ? ""
                       : "must be a cluster's name, =, and a file";
          });
  command
      .Add("--one-by-one", flags.one_by_one,
           "Decide each pod in file order, with no retry and no eviction")
      .Excludes(clusters);
  AddOutput(command, flags.output);
}

void AddSnapshot(Command command) {
  Flags& flags = command.Runs(SnapshotCommand);
  flags.daemon.cluster.AddTo(command);
  AddOutput(command, flags.output);
}

void AddExplain(Command command, const api::Kind& kind) {
  Flags& flags = command.Runs(ExplainCommand);
  flags.explained_kind = &kind;
  command.Add("name", flags.explained_name, "Its name").Required();
  flags.daemon.cluster.AddWithNamespace(command);
  AddConfiguration(command, flags);
  AddSchedulerNames(command, flags, "the pod's own");
}

}  // namespace

void AddSchedulerCommands(Command berth, Command explain) {
  AddScheduler(berth.Sub("scheduler", "Bind this cluster's pods"));
  AddSimulate(berth.Sub("simulate", "Schedule the objects in files, with no server"));
  AddSnapshot(berth.Sub("snapshot", "Print what the scheduler reads of a cluster, for simulate"));
  AddExplain(explain.Sub("pod", "Why a pod waits"), api::kPod);
  AddExplain(explain.Sub("podgroup", "Why a PodGroup waits"), api::kPodGroup);
}

}  // namespace berth::cli
