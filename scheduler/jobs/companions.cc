#include "scheduler/jobs/companions.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "api/object.h"
#include "base/crypto.h"
#include "base/ssh_key.h"
#include "scheduler/jobs/plugins.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::jobs {
namespace {

struct Companion {
  const api::Kind& kind;
  Json object;
  Json leftover;  // What an earlier Job of this name left in its place.
};

Json HostLists(const api::VolcanoJob& job) {
  Json data;
  for (const api::JobTask& task : job.tasks) {
    const std::vector<std::string> hosts = HostsOf(job, task);
    data.At(absl::StrReplaceAll(task.name, {{"-", "_"}}) + ".host") = absl::StrJoin(hosts, "\n");
    data.At(HostsVariable(task, "HOSTS")) = absl::StrJoin(hosts, ",");
    data.At(HostsVariable(task, "NUM")) = std::to_string(hosts.size());
  }
  return data;
}

// By patterns, because running pods never see the file change, and the Job may grow.
std::string SshConfig(const api::VolcanoJob& job) {
  std::string config = "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n";
  for (const api::JobTask& task : job.tasks) {
    const Json& spec = task.pod_template["spec"];
    const std::string host = spec["hostname"].TextOr(fmt::format("{}-{}-*", job.name, task.name));
    config += fmt::format("Host {0}\n  Port {2}\nHost {0} !*.*\n  HostName %h.{1}\n", host,
                          spec["subdomain"].TextOr(job.name), job.plugins.ssh->port);
    if (!spec["hostname"].Empty())
      config += fmt::format("Host {}.*\n  Port {}\n", host, job.plugins.ssh->port);
  }
  return config;
}

Result<Json> SshFiles(const api::VolcanoJob& job) {
  SshKey key{job.plugins.ssh->private_key, job.plugins.ssh->public_key};
  if (key.private_key.empty()) {
    BERTH_ASSIGN(key, NewSshKey());
  }
  return Json{{"id_rsa", ToBase64(key.private_key)},
              {"id_rsa.pub", ToBase64(key.public_key)},
              {"authorized_keys", ToBase64(key.public_key)},
              {"config", ToBase64(SshConfig(job))}};
}

// The Secret has no data yet, since a key is slow to make.
std::vector<Companion> CompanionsOf(const api::VolcanoJob& job) {
  std::vector<Companion> companions;
  const auto add = [&](const api::Kind& kind, const std::string& name) -> Json& {
    return companions.emplace_back(Companion{kind, api::NewObjectOf(job, kind, name)}).object;
  };
  if (const auto& svc = job.plugins.svc) {
    const Json labels{{api::kJobNameKey, job.name}, {api::kJobNamespaceKey, job.ns}};
    const Json peers{{"podSelector", {{"matchLabels", labels}}}};
    add(api::kConfigMap, job.name + "-svc").At("data") = HostLists(job);
    add(api::kService, job.name).At("spec") = {
        {"clusterIP", "None"},
        {"selector", labels},
        {"publishNotReadyAddresses", svc->publish_not_ready_addresses}};
    if (!svc->disable_network_policy) {
      add(api::kNetworkPolicy, job.name).At("spec") = {
          {"podSelector", peers["podSelector"]},
          {"policyTypes", Json::Array({"Ingress"})},
          {"ingress", Json::Array({Json{{"from", Json::Array({peers})}}})}};
    }
  }
  if (job.plugins.ssh) add(api::kSecret, job.name + "-ssh");
  for (const api::JobClaim& claim : job.claims)
    add(api::kPersistentVolumeClaim, claim.name).At("spec") = claim.spec;
  return companions;
}

std::string TitleOf(const Companion& companion) {
  return companion.kind.name + " " + api::Name(companion.object);
}

// Returns whether the Job has it already, and if so brings it up to date.
Result<bool> Refresh(kube::Client& client, const api::VolcanoJob& job, Companion& wanted) {
  const api::Kind& kind = wanted.kind;
  BERTH_ASSIGN(Json present, client.Find(kube::RefOf(kind, wanted.object)));
  const Json& owner = ControllerOf(present);
  if (owner["uid"].Text() == job.uid) {
    if (&kind != &api::kConfigMap || present["data"] == wanted.object["data"]) return true;
    present.At("data") = wanted.object["data"];
    BERTH_TRY(client.Update(kind, present).status());
    return true;
  }
  if (!present.IsNull() && (!IsVolcanoJob(owner) || owner["name"].Text() != job.name))
    return Error(Code::kFailedPrecondition, "it exists, and is not this Job's");
  wanted.leftover = std::move(present);
  return false;
}

Status Post(kube::Client& client, const Companion& wanted, bool dry_run) {
  const std::string path = kube::Ref{wanted.kind, api::Namespace(wanted.object)}.Path() +
                           "?fieldValidation=Strict" + (dry_run ? "&dryRun=All" : "");
  return client.Send({"POST", path, wanted.object.Dump()}).status();
}

Status Create(kube::Client& client, const api::VolcanoJob& job, Companion& wanted) {
  if (!wanted.leftover.IsNull()) BERTH_TRY(client.Delete(wanted.kind, wanted.leftover));
  if (&wanted.kind == &api::kSecret) {
    BERTH_ASSIGN(wanted.object.At("data"), SshFiles(job));
  }
  return Post(client, wanted, /*dry_run=*/false);
}

}  // namespace

Status ProvideCompanions(kube::Client& client, const api::VolcanoJob& job) {
  std::vector<Companion> missing;
  for (Companion& companion : CompanionsOf(job)) {
    BERTH_ASSIGN(const bool present, Within(TitleOf(companion), Refresh(client, job, companion)));
    if (!present) missing.push_back(std::move(companion));
  }
  for (const Companion& companion : missing) {
    // A leftover has the name, and may use up the quota that its successor needs.
    if (companion.leftover.IsNull())
      BERTH_TRY(Within(TitleOf(companion), Post(client, companion, /*dry_run=*/true)));
  }
  for (Companion& companion : missing)
    BERTH_TRY(Within(TitleOf(companion), Create(client, job, companion)));
  return {};
}

Status RemoveCompanions(kube::Client& client, const api::VolcanoJob& job) {
  for (const Companion& companion : CompanionsOf(job)) {
    const kube::Ref ref = kube::RefOf(companion.kind, companion.object);
    BERTH_ASSIGN(const Json present, client.Find(ref));
    if (ControllerOf(present)["uid"].Text() == job.uid)
      BERTH_TRY(DeleteUnchanged(client, ref, present["metadata"]["resourceVersion"].Text()));
  }
  return {};
}

Status DeleteUnchanged(kube::Client& client, const kube::Ref& ref,
                       const std::string& resource_version) {
  const Json options{{"preconditions", {{"resourceVersion", resource_version}}},
                     {"propagationPolicy", "Background"}};
  return IgnoreNotFound(client.Send({"DELETE", ref.Path(), options.Dump()}).status());
}

}  // namespace berth::scheduler::jobs
