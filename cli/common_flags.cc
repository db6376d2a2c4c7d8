#include "cli/common_flags.h"

#include "api/accelerators.h"
#include "api/object.h"
#include "base/file.h"
#include "base/yaml.h"

namespace berth::cli {
namespace {

std::string CheckDnsLabel(const std::string& name) {
  return api::IsDnsLabel(name) ? "" : "use up to 63 of a-z, 0-9 and inner hyphens";
}

std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  const int64_t port = Json(address.substr(colon + 1)).Integer().value_or(0);
  const bool valid = colon != std::string::npos && port > 0 && port < 65536 &&
                     address.find_first_of("/ \t\r\n") == std::string::npos;
  return valid ? "" : "expected HOST:PORT, with no scheme, but got " + address;
}

std::string CheckDuration(const std::string& text) {
  const std::optional<Duration> parsed = ParseDuration(text);
  if (parsed >= 1s && parsed <= std::chrono::days(365)) return "";
  return fmt::format("\"{}\" is not a duration from 1s to 8760h, such as 90m", text);
}

}  // namespace

void ClusterFlags::AddTo(Command command) {
  command.Add("--kubeconfig", kubeconfig, "The kubeconfig file");
  command.Add("--context", context, "The kubeconfig's context");
}

void ClusterFlags::AddWithNamespace(Command command) {
  AddTo(command);
  command.Add("-n,--namespace", ns, "The namespace, if not the context's").Check(CheckDnsLabel);
}

Result<kube::Config> ClusterFlags::Find() const {
  BERTH_ASSIGN(kube::Config config,
               kube::LoadConfig(kube::ConfigSources::FromEnvironment(kubeconfig, context)));
  if (!ns.empty()) config.ns = ns;
  return config;
}

Option AddAddress(Command command, const std::string& flag, std::string& value,
                  const std::string& purpose) {
  return command.Add(flag, value, purpose).Placeholder("HOST:PORT").Check(CheckAddress);
}

Option AddClusterName(Command command, std::string& name) {
  return command.Add("--cluster-name", name, "The cluster's name on the hub")
      .Required()
      .Check(CheckDnsLabel);
}

Option AddDuration(Command command, const std::string& flag, std::string& text,
                   const std::string& purpose) {
  return command.Add(flag, text, purpose).Placeholder("DURATION").Check(CheckDuration);
}

Duration DurationOf(const std::string& checked_text) { return ParseDuration(checked_text).value(); }

void AddAccelerators(Command command, std::string& file) {
  command.Add("--accelerators", file, "A file of further GPU and TPU types");
}

Result<engine::AcceleratorCatalog> LoadAccelerators(const std::string& file) {
  if (file.empty()) return api::ParseAccelerators("");
  BERTH_ASSIGN(const std::string text, ReadFile(file));
  return Within(file, api::ParseAccelerators(text));
}

void AddOutput(Command command, std::string& format) {
  command.Add("-o,--output", format, "For programs to read").OneOf({"json", "yaml"});
}

void Print(const Json& json, const std::string& format) {
  fmt::print("{}", format == "json" ? json.Dump() + "\n" : ToYaml(json));
}

void Show(const Json& json, const std::string& format, const std::string& table) {
  if (format.empty()) return fmt::print("{}", table);
  Print(json, format);
}

}  // namespace berth::cli
