// The commands join, leave and link.
#include "addon-agent/link/link.h"
#include "base/file.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/join.h"
#include "cli/leave.h"

namespace berth::cli {
namespace {

void AddIdentityOnly(Command command, bool& value) {
  command.Add("--identity-only", value, "Keep the agent's credentials, and apply nothing");
}

struct JoinFlags {
  ClusterFlags cluster;
  std::string cluster_name;
  std::string hub;
  std::string token_file;
  std::string image;
  std::string output;
  bool identity_only = false;
};

Status Join(const JoinFlags& flags) {
  const std::string file = flags.token_file == "-" ? "/dev/stdin" : flags.token_file;
  BERTH_ASSIGN(const std::string text, ReadTokenFile(file));
  BERTH_ASSIGN(const api::JoinToken token, Within(file, api::JoinToken::Parse(text)));
  BERTH_ASSIGN(
      const std::vector<Json> objects,
      LinkObjects({flags.hub, flags.cluster_name, flags.image, flags.identity_only}, token));
  if (flags.output == "yaml") {
    for (const Json& object : objects) fmt::print("---\n{}", ToYaml(object));
    return {};
  }
  BERTH_ASSIGN(const kube::Config config, flags.cluster.Find());
  kube::Client client(config);
  BERTH_TRY(Install(client, objects));
  return flags.identity_only ? DeleteBroadRole(client) : Status();
}

void AddJoin(Command command) {
  JoinFlags& flags = command.Runs(Join);
  flags.cluster.AddTo(command);
  AddClusterName(command, flags.cluster_name);
  AddAddress(command, "--hub", flags.hub, "The hub, as this cluster reaches it").Required();
  command.Add("--token-file", flags.token_file, "The join token; - for standard input").Required();
  command.Add("--image", flags.image, "The link's container image");
  command.Add("-o,--output", flags.output, "Print the objects instead").OneOf({"yaml"});
  AddIdentityOnly(command, flags.identity_only);
}

struct LeaveFlags {
  ClusterFlags cluster;
  std::string works;
};

Status RunLeave(const LeaveFlags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.cluster.Find());
  kube::Client client(config);
  if (flags.works.empty()) return Leave(client, Leftovers::kRefuse);
  return Leave(client, flags.works == "keep" ? Leftovers::kKeep : Leftovers::kRemove);
}

void AddLeave(Command command) {
  LeaveFlags& flags = command.Runs(RunLeave);
  flags.cluster.AddTo(command);
  command.Add("--works", flags.works, "What becomes of objects that the hub still delivers")
      .OneOf({"keep", "remove"});
}

struct LinkFlags {
  DaemonFlags daemon;
  std::string cluster_name;
  std::string hub;
  std::string token_file;
  bool identity_only = false;
};

Status RunLink(const LinkFlags& flags) {
  const addon_agent::LinkOptions options{flags.hub, flags.cluster_name, flags.token_file,
                                         flags.identity_only};
  return RunDaemon(flags.daemon, "berth-link", options, addon_agent::RunLink);
}

void AddLink(Command command) {
  LinkFlags& flags = command.Runs(RunLink);
  flags.daemon.AddTo(command);
  AddClusterName(command, flags.cluster_name);
  AddAddress(command, "--hub", flags.hub, "The hub").Required();
  command.Add("--token-file", flags.token_file, "The join token; needed until it has joined");
  AddIdentityOnly(command, flags.identity_only);
}

}  // namespace

void AddLinkCommands(Command berth) {
  AddJoin(berth.Sub("join", "Install the link into a managed cluster"));
  AddLeave(berth.Sub("leave", "Remove the link from a managed cluster"));
  AddLink(berth.Sub("link", "Apply what the hub sends to this cluster"));
}

}  // namespace berth::cli
