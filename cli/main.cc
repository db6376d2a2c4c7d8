// The `berth` program's commands and flags.
#include <CLI/CLI.hpp>

#include <csignal>

#include "api/object.h"
#include "cli/commands.h"

namespace berth::cli {
namespace {

std::string CheckClusterName(const std::string& name) {
  return api::IsDnsLabel(name) ? "" : "use up to 63 of a-z, 0-9 and inner hyphens";
}

std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  const int64_t port = Json(address.substr(colon + 1)).Integer().value_or(0);
  const bool valid = colon != std::string::npos && port > 0 && port < 65536 &&
                     address.find_first_of("/ \t\r\n") == std::string::npos;
  return valid ? "" : "expected HOST:PORT, with no scheme, but got " + address;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", BERTH_VERSION);
    app_.require_subcommand(1);
    app_.option_defaults()->always_capture_default();
    AddHubCommands();
    AddClusterCommands();
    AddSchedulerCommands();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (status_.ok()) return 0;
    fmt::print(stderr, "error: {}\n", Message(status_));
    return 1;
  }

 private:
  void AddHubCommands() {
    CLI::App& hub = AddDaemon("hub", "Run the hub: registry, placement and addons", HubCommand);
    AddAddress(hub, "--grpc-address", flags_.grpc_address, "Where links and agents connect");
    hub.add_option("--controllers", flags_.controllers, "Run only these")
        ->delimiter(',')
        ->default_str("")
        ->check(CLI::IsMember({"placement", "registry", "addons"}));
    hub.add_option("--certificate-lifetime", flags_.certificate_lifetime,
                   "How long a cluster's certificate lasts");

    CLI::App& token = Add("token", "Accept a cluster, and print its join token", TokenCommand);
    AddClusterName(token);
    token.add_option("--lifetime", flags_.token_lifetime, "How long the token can be used");
  }

  void AddClusterCommands() {
    CLI::App& join = Add("join", "Install the link into a managed cluster", JoinCommand);
    AddClusterName(join);
    AddAddress(join, "--hub", flags_.hub, "The hub, as this cluster reaches it")->required();
    join.add_option("--token-file", flags_.token_file, "The join token; - for standard input")
        ->required();
    join.add_option("--image", flags_.image, "The link's container image");
    join.add_option("-o,--output", flags_.output, "Print the objects instead")
        ->check(CLI::IsMember({"yaml"}));

    CLI::App& link = AddDaemon("link", "Apply what the hub sends to this cluster", LinkCommand);
    AddClusterName(link);
    AddAddress(link, "--hub", flags_.hub, "The hub")->required();
    link.add_option("--token-file", flags_.token_file,
                    "The join token; needed until it has joined");

    CLI::App& agent = AddDaemon("agent", "Report this cluster's free room", AgentCommand);
    AddClusterName(agent);
    AddAccelerators(agent);
    agent
        .add_option("--hub-kubeconfig", flags_.hub_kubeconfig, "Write the score to this API server")
        ->excludes(AddAddress(agent, "--hub", flags_.hub, "The hub, if not the link's"));
  }

  void AddSchedulerCommands() {
    CLI::App& scheduler = AddDaemon("scheduler", "Bind this cluster's pods", SchedulerCommand);
    AddConfiguration(scheduler);
    AddSchedulerNames(scheduler, "berth");
    scheduler.add_flag("--dry-run", flags_.dry_run, "Log the decisions, and write nothing");

    CLI::App& simulate =
        AddOffline("simulate", "Schedule the objects in files, with no server", SimulateCommand);
    AddConfiguration(simulate);
    simulate.add_option("-f,--filename", flags_.files, "Files or folders; - for standard input")
        ->required()
        ->default_str("");
    simulate.add_flag("--one-by-one", flags_.one_by_one,
                      "Decide each pod in file order, with no retry and no eviction");
    simulate.add_option("-o,--output", flags_.output, "Instead of a table")
        ->check(CLI::IsMember({"json", "yaml"}));

    CLI::App& snapshot = Add(
        "snapshot", "Print what the scheduler reads of a cluster, for simulate", SnapshotCommand);
    snapshot.add_option("-o,--output", flags_.output, "yaml unless json is given")
        ->check(CLI::IsMember({"json", "yaml"}));

    CLI::App& explain = Add("explain", "Say why a pod or a PodGroup waits", ExplainCommand);
    explain.add_option("kind", flags_.explained_kind, "What to explain")
        ->required()
        ->transform(CLI::IsMember({"pod", "podgroup"}, CLI::ignore_case));
    explain.add_option("name", flags_.explained_name, "Its name")->required();
    explain.add_option("-n,--namespace", flags_.ns, "Its namespace, if not the context's");
    AddConfiguration(explain);
    AddSchedulerNames(explain, "the pod's own");
  }

  void AddConfiguration(CLI::App& command) {
    command.add_option("--scheduler-conf", flags_.scheduler_conf,
                       "A configuration file in Volcano's format");
    AddAccelerators(command);
  }

  void AddSchedulerNames(CLI::App& command, const std::string& fallback) {
    command
        .add_option("--scheduler-name", flags_.scheduler_names,
                    "Take the pods with this schedulerName; repeatable")
        ->allow_extra_args(false)
        ->default_str(fallback);
  }

  CLI::App& AddOffline(const std::string& name, const std::string& purpose,
                       Status (*run)(const Flags&)) {
    return *app_.add_subcommand(name, purpose)->callback([this, run] { status_ = run(flags_); });
  }

  CLI::App& Add(const std::string& name, const std::string& purpose, Status (*run)(const Flags&)) {
    CLI::App& command = AddOffline(name, purpose, run);
    command.add_option("--kubeconfig", flags_.kubeconfig, "The kubeconfig file");
    command.add_option("--context", flags_.context, "The kubeconfig's context");
    return command;
  }

  CLI::App& AddDaemon(const std::string& name, const std::string& purpose,
                      Status (*run)(const Flags&)) {
    CLI::App& command = Add(name, purpose, run);
    command.add_flag("--leader-elect", flags_.daemon.leader_elect,
                     "Work only while holding a Lease; true unless =false");
    AddAddress(command, "--listen-address", flags_.daemon.listen_address,
               "For /healthz, /readyz and /metrics");
    return command;
  }

  static CLI::Option* AddAddress(CLI::App& command, const std::string& flag, std::string& value,
                                 const std::string& purpose) {
    return command.add_option(flag, value, purpose)->type_name("HOST:PORT")->check(CheckAddress);
  }

  void AddClusterName(CLI::App& command) {
    command.add_option("--cluster-name", flags_.cluster_name, "The cluster's name on the hub")
        ->required()
        ->check(CheckClusterName);
  }

  void AddAccelerators(CLI::App& command) {
    command.add_option("--accelerators", flags_.accelerators,
                       "A file of further GPU and TPU types");
  }

  CLI::App app_{"Berth places GPU and TPU jobs across a fleet of Kubernetes clusters.", "berth"};
  Flags flags_;
  Status status_;
};

}  // namespace
}  // namespace berth::cli

int main(int argc, char** argv) try {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return berth::cli::CommandLine().Run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
