// The commands join and link.
#include "addon-agent/link/link.h"
#include "base/file.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/join.h"

namespace berth::cli {
namespace {

struct JoinFlags {
  ClusterFlags cluster;
  std::string cluster_name;
  std::string hub;
  std::string token_file;
  std::string image;
  std::string output;
};

Status Join(const JoinFlags& flags) {
  const std::string file = flags.token_file == "-" ? "/dev/stdin" : flags.token_file;
  BERTH_ASSIGN(const std::string text, ReadTokenFile(file));
  BERTH_ASSIGN(const api::JoinToken token, Within(file, api::JoinToken::Parse(text)));
  BERTH_ASSIGN(const std::vector<Json> objects,
               LinkObjects({flags.hub, flags.cluster_name, flags.image}, token));
  if (flags.output == "yaml") {
    for (const Json& object : objects) fmt::print("---\n{}", ToYaml(object));
    return {};
  }
  BERTH_ASSIGN(const kube::Config config, flags.cluster.Find());
  kube::Client client(config);
  return Install(client, objects);
}

void AddJoin(Command command) {
  JoinFlags& flags = command.Runs(Join);
  flags.cluster.AddTo(command);
  AddClusterName(command, flags.cluster_name);
  AddAddress(command, "--hub", flags.hub, "The hub, as this cluster reaches it").Required();
  command.Add("--token-file", flags.token_file, "The join token; - for standard input").Required();
  command.Add("--image", flags.image, "The link's container image");
  command.Add("-o,--output", flags.output, "Print the objects instead").OneOf({"yaml"});
}

struct LinkFlags {
  DaemonFlags daemon;
  std::string cluster_name;
  std::string hub;
  std::string token_file;
};

Status RunLink(const LinkFlags& flags) {
  const addon_agent::LinkOptions options{flags.hub, flags.cluster_name, flags.token_file};
  return RunDaemon(flags.daemon, "berth-link", options, addon_agent::RunLink);
}

void AddLink(Command command) {
  LinkFlags& flags = command.Runs(RunLink);
  flags.daemon.AddTo(command);
  AddClusterName(command, flags.cluster_name);
  AddAddress(command, "--hub", flags.hub, "The hub").Required();
  command.Add("--token-file", flags.token_file, "The join token; needed until it has joined");
}

}  // namespace

void AddLinkCommands(Command berth) {
  AddJoin(berth.Sub("join", "Install the link into a managed cluster"));
  AddLink(berth.Sub("link", "Apply what the hub sends to this cluster"));
}

}  // namespace berth::cli
