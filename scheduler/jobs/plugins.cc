#include "scheduler/jobs/plugins.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "api/object.h"

namespace berth::scheduler::jobs {
namespace {

using api::JobPlugins;
using api::JobTask;
using api::VolcanoJob;

// Its arguments are the host, the port, and the seconds to wait.
constexpr const char* kWaitScript =
    R"(left=$3; until nc -z "$1" "$2"; do [ "$left" -gt 0 ] || exit 1; left=$((left - 2)); sleep 2; done)";

std::string HostOf(const VolcanoJob& job, const JobTask& task, int64_t index) {
  const Json& spec = task.pod_template["spec"];
  return spec["hostname"].TextOr(job.PodName(task, index)) + "." +
         spec["subdomain"].TextOr(job.name);
}

void AddToContainers(Json& spec, const char* field, const Json& item) {
  for (const char* list : {"initContainers", "containers"}) {
    if (spec[list].IsNull()) continue;
    for (Json& container : spec.At(list).Items()) container.At(field).Push(item);
  }
}

void SetVariable(Json& spec, const std::string& name, const std::string& value) {
  AddToContainers(spec, "env", {{"name", name}, {"value", value}});
}

// Once only, since on the host's network a second mention is a conflict.
void OpenPort(Json& spec, const char* name, int64_t port) {
  for (const Json& container : spec["containers"].Items()) {
    if (!container["ports"].Find("containerPort", std::to_string(port)).IsNull()) return;
  }
  spec.At("containers").Items()[0].At("ports").Push({{"name", name}, {"containerPort", port}});
}

void AddSvc(const VolcanoJob& job, const std::string& pod_name, Json& spec) {
  const std::string hosts = job.name + "-svc";
  spec.At("hostname") = spec["hostname"].TextOr(pod_name);
  spec.At("subdomain") = spec["subdomain"].TextOr(job.name);
  spec.At("volumes").Push({{"name", hosts}, {"configMap", {{"name", hosts}}}});
  AddToContainers(spec, "volumeMounts", {{"name", hosts}, {"mountPath", "/etc/volcano"}});
  if (!job.plugins.svc->inject_hosts_env) return;
  for (const JobTask& task : job.tasks) {
    for (const char* suffix : {"HOSTS", "NUM"}) {
      const std::string name = HostsVariable(task, suffix);
      const Json source{{"configMapKeyRef", {{"name", hosts}, {"key", name}}}};
      AddToContainers(spec, "env", {{"name", name}, {"valueFrom", source}});
    }
  }
}

void AddSsh(const VolcanoJob& job, Json& spec) {
  const std::string name = job.name + "-ssh";
  const std::string& folder = job.plugins.ssh->folder;
  // The files belong to root, so another user must be let read them.
  Json secret{{"secretName", name},
              {"defaultMode", folder == JobPlugins::Ssh().folder ? 0600 : 0644}};
  // sshd refuses a volume's own folder, which anyone may write to.
  for (const std::string key : {"id_rsa", "id_rsa.pub", "authorized_keys", "config"})
    secret.At("items").Push({{"key", key}, {"path", ".ssh/" + key}});
  spec.At("volumes").Push({{"name", name}, {"secret", secret}});
  AddToContainers(spec, "volumeMounts",
                  {{"name", name}, {"mountPath", folder}, {"subPath", ".ssh"}});
}

void AddPyTorch(const VolcanoJob& job, const JobTask& task, int64_t index, Json& spec) {
  const JobPlugins::PyTorch& settings = *job.plugins.pytorch;
  const JobTask& master = *job.FindTask(settings.master);
  const JobTask* workers = job.FindTask(settings.worker);
  if (workers == &master) workers = nullptr;
  const std::string address = HostOf(job, master, 0);
  const std::string port = std::to_string(settings.port);
  OpenPort(spec, "pytorchjob-port", settings.port);
  SetVariable(spec, "MASTER_ADDR", address);
  SetVariable(spec, "MASTER_PORT", port);
  SetVariable(spec, "WORLD_SIZE",
              std::to_string(master.replicas + (workers ? workers->replicas : 0)));
  if (&task == &master) SetVariable(spec, "RANK", std::to_string(index));
  if (&task != workers) return;
  SetVariable(spec, "RANK", std::to_string(master.replicas + index));
  if (!settings.wait_for_master || !spec["initContainers"].Find("name", "wait-for-master").IsNull())
    return;
  spec.At("initContainers")
      .Push({{"name", "wait-for-master"},
             {"image", settings.wait_image},
             {"command", Json::Array({"sh", "-c", kWaitScript, "wait-for-master", address, port,
                                      std::to_string(settings.wait_seconds)})}});
}

void AddMpi(const VolcanoJob& job, const JobTask& task, Json& spec) {
  const JobPlugins::Mpi& settings = *job.plugins.mpi;
  OpenPort(spec, "mpijob-port", settings.port);
  const JobTask* workers = job.FindTask(settings.worker);
  if (task.name == settings.master && workers)
    SetVariable(spec, "MPI_HOST", absl::StrJoin(HostsOf(job, *workers), ","));
}

void AddTensorFlow(const VolcanoJob& job, const JobTask& task, int64_t index, Json& spec) {
  if (job.Replicas() == 1) return;
  const JobPlugins::TensorFlow& settings = *job.plugins.tensorflow;
  Json config{{"cluster", Json::Object()}, {"task", {{"type", task.name}, {"index", index}}}};
  for (const auto& [role, name] : settings.tasks) {
    const JobTask* member = job.FindTask(name);
    if (!member) continue;
    if (member == &task) config.At("task").At("type") = role;
    for (const std::string& host : HostsOf(job, *member))
      config.At("cluster").At(role).Push(fmt::format("{}:{}", host, settings.port));
  }
  SetVariable(spec, "TF_CONFIG", config.Dump());
}

}  // namespace

std::vector<std::string> HostsOf(const VolcanoJob& job, const JobTask& task) {
  const bool one_name = !task.pod_template["spec"]["hostname"].Empty();
  std::vector<std::string> hosts;
  for (int64_t index = 0; index < task.replicas && !(one_name && index > 0); ++index)
    hosts.push_back(HostOf(job, task, index));
  return hosts;
}

std::string HostsVariable(const JobTask& task, const std::string& suffix) {
  return fmt::format("VC_{}_{}",
                     absl::AsciiStrToUpper(absl::StrReplaceAll(task.name, {{"-", "_"}})), suffix);
}

Json PodWithPlugins(const VolcanoJob& job, const JobTask& task, int64_t index) {
  Json pod = api::PodOf(job, task, index);
  Json& spec = pod.At("spec");
  const JobPlugins& plugins = job.plugins;
  if (plugins.env) {
    for (const char* name : {"VC_TASK_INDEX", "VK_TASK_INDEX"})
      SetVariable(spec, name, std::to_string(index));
  }
  if (plugins.svc) AddSvc(job, api::Name(pod), spec);
  if (plugins.ssh) AddSsh(job, spec);
  if (plugins.mpi) AddMpi(job, task, spec);
  if (plugins.tensorflow) AddTensorFlow(job, task, index, spec);
  if (plugins.pytorch) AddPyTorch(job, task, index, spec);
  return pod;
}

}  // namespace berth::scheduler::jobs
