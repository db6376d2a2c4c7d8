#include "api/job_plugins.h"

#include <absl/strings/numbers.h>

#include <variant>

#include "base/spelling.h"

namespace berth::api {
namespace {

constexpr int64_t kHighestPort = 65535;

using Variable = std::variant<bool*, int64_t*, std::string*>;
using Flags = std::map<std::string, Variable>;

Status Assign(const std::string& flag, const Variable& variable, const std::string& text) {
  if (bool* const* truth = std::get_if<bool*>(&variable)) {
    return absl::SimpleAtob(text, *truth) ? Status() : Invalid("{} takes true or false", flag);
  }
  if (int64_t* const* number = std::get_if<int64_t*>(&variable)) {
    const int64_t most = flag.ends_with("port") ? kHighestPort : INT32_MAX;
    **number = Json(text).Integer().value_or(0);
    if (**number < 1 || **number > most)
      return Invalid("{} takes a number from 1 to {}", flag, most);
    return {};
  }
  *std::get<std::string*>(variable) = text;
  return {};
}

// As Go's flag package reads them: one hyphen or two, and the value after = or as the next word.
Status ReadFlags(const Json& arguments, const Flags& flags) {
  if (!arguments.Empty() && arguments.Items().empty())
    return Invalid("expected a list of arguments");
  const std::vector<std::string> words = arguments.Strings();
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.empty()) continue;
    const size_t equals = word.find('=');
    const std::string name = (word.starts_with("--") ? "" : "-") + word.substr(0, equals);
    const auto flag = flags.find(name);
    if (flag == flags.end()) {
      std::vector<std::string> known;
      for (const auto& entry : flags) known.push_back(entry.first);
      return Unknown("argument", word.substr(0, equals), known);
    }
    std::string value = "true";
    if (equals != std::string::npos) {
      value = word.substr(equals + 1);
    } else if (!std::holds_alternative<bool*>(flag->second)) {
      if (++i == words.size()) return Invalid("{} needs a value", name);
      value = words[i];
    }
    BERTH_TRY(Assign(name, flag->second, value));
  }
  return {};
}

// Switches the plugin on.
Result<Flags> FlagsOf(const std::string& name, JobPlugins& plugins) {
  if (name == "env") {
    plugins.env = true;
    return Flags();
  }
  if (name == "svc") {
    auto& svc = plugins.svc.emplace(JobPlugins::Svc());
    return Flags{{"--publish-not-ready-addresses", &svc.publish_not_ready_addresses},
                 {"--disable-network-policy", &svc.disable_network_policy},
                 {"--inject-hosts-env", &svc.inject_hosts_env}};
  }
  if (name == "ssh") {
    auto& ssh = plugins.ssh.emplace(JobPlugins::Ssh());
    return Flags{{"--ssh-key-file-path", &ssh.folder},
                 {"--ssh-private-key", &ssh.private_key},
                 {"--ssh-public-key", &ssh.public_key},
                 {"--ssh-port", &ssh.port}};
  }
  if (name == "pytorch") {
    auto& pytorch = plugins.pytorch.emplace(JobPlugins::PyTorch());
    return Flags{{"--master", &pytorch.master},
                 {"--worker", &pytorch.worker},
                 {"--port", &pytorch.port},
                 {"--wait-master-enabled", &pytorch.wait_for_master},
                 {"--wait-master-timeout", &pytorch.wait_seconds},
                 {"--wait-master-image", &pytorch.wait_image}};
  }
  if (name == "mpi") {
    auto& mpi = plugins.mpi.emplace(JobPlugins::Mpi());
    return Flags{{"--master", &mpi.master}, {"--worker", &mpi.worker}, {"--port", &mpi.port}};
  }
  if (name != "tensorflow")
    return Unknown("plugin", name, {"env", "svc", "ssh", "pytorch", "mpi", "tensorflow"});
  auto& tensorflow = plugins.tensorflow.emplace(JobPlugins::TensorFlow());
  Flags flags{{"--port", &tensorflow.port}};
  for (auto& [role, task] : tensorflow.tasks) flags["--" + role] = &task;
  return flags;
}

}  // namespace

Result<JobPlugins> DecodeJobPlugins(const Json& plugins) {
  if (!plugins.IsNull() && !plugins.IsObject())
    return Invalid("plugins: expected a mapping of names to lists of arguments");
  JobPlugins decoded;
  for (const auto& [name, arguments] : plugins.Members()) {
    BERTH_ASSIGN(const Flags flags, Within("plugins", FlagsOf(name, decoded)));
    BERTH_TRY(Within("plugins." + name, ReadFlags(arguments, flags)));
  }
  if (decoded.ssh && decoded.ssh->private_key.empty() != decoded.ssh->public_key.empty())
    return Invalid("plugins.ssh: give both --ssh-private-key and --ssh-public-key, or neither");
  if (decoded.mpi && !decoded.ssh) decoded.ssh.emplace(JobPlugins::Ssh()).port = decoded.mpi->port;
  if ((decoded.pytorch || decoded.mpi || decoded.tensorflow) && !decoded.svc)
    decoded.svc.emplace(JobPlugins::Svc());
  return decoded;
}

}  // namespace berth::api
