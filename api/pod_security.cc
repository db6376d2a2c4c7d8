#include "api/pod_security.h"

#include <algorithm>
#include <set>

namespace berth::api {
namespace {

using Words = std::set<std::string>;

// A value that is not plainly off counts as on, whatever its type.
bool IsOn(const Json& value) { return !value.IsNull() && value.kind() != Json::Kind::kFalse; }

bool IsBeyond(const Json& value, const Words& allowed) {
  return !value.Empty() && !allowed.contains(value.Text());
}

// Of a pod's or a container's securityContext.
std::string ContextBeyondBaseline(const Json& context) {
  static const Words kProfiles{"RuntimeDefault", "Localhost"};
  static const Words kSelinuxTypes{"container_t", "container_init_t", "container_kvm_t",
                                   "container_engine_t"};
  static const Words kCapabilities{"AUDIT_WRITE", "CHOWN",  "DAC_OVERRIDE",     "FOWNER",  "FSETID",
                                   "KILL",        "MKNOD",  "NET_BIND_SERVICE", "SETFCAP", "SETGID",
                                   "SETPCAP",     "SETUID", "SYS_CHROOT"};
  static const Words kSysctls{
      "kernel.shm_rmid_forced",           "net.ipv4.ip_local_port_range",
      "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
      "net.ipv4.ping_group_range",        "net.ipv4.tcp_fin_timeout",
      "net.ipv4.tcp_keepalive_intvl",     "net.ipv4.tcp_keepalive_probes",
      "net.ipv4.tcp_keepalive_time",      "net.ipv4.tcp_rmem",
      "net.ipv4.tcp_syncookies",          "net.ipv4.tcp_wmem"};
  if (IsOn(context["privileged"])) return "privileged";
  if (IsOn(context["windowsOptions"]["hostProcess"])) return "windowsOptions.hostProcess";
  if (IsBeyond(context["procMount"], {"Default"})) return "procMount";
  for (const char* profile : {"seccompProfile", "appArmorProfile"}) {
    if (IsBeyond(context[profile]["type"], kProfiles)) return profile;
  }
  const Json& selinux = context["seLinuxOptions"];
  if (IsBeyond(selinux["type"], kSelinuxTypes) || !selinux["user"].Empty() ||
      !selinux["role"].Empty())
    return "seLinuxOptions";
  for (const Json& capability : context["capabilities"]["add"].Items()) {
    if (IsBeyond(capability, kCapabilities)) return "the capability " + capability.Text();
  }
  for (const Json& sysctl : context["sysctls"].Items()) {
    if (IsBeyond(sysctl["name"], kSysctls)) return "the sysctl " + sysctl["name"].Text();
  }
  return "";
}

std::string ContainerBeyondBaseline(const Json& container) {
  for (const Json& port : container["ports"].Items()) {
    if (IsBeyond(port["hostPort"], {"0"})) return "hostPort";
  }
  const Json& hooks = container["lifecycle"];
  for (const Json* action : {&container["livenessProbe"], &container["readinessProbe"],
                             &container["startupProbe"], &hooks["postStart"], &hooks["preStop"]}) {
    if (!(*action)["httpGet"]["host"].Empty() || !(*action)["tcpSocket"]["host"].Empty())
      return "the host of a probe or hook";
  }
  return ContextBeyondBaseline(container["securityContext"]);
}

}  // namespace

std::string BeyondBaseline(const Json& pod) {
  const Json& spec = pod["spec"];
  for (const char* field : {"hostNetwork", "hostPID", "hostIPC"}) {
    if (IsOn(spec[field])) return field;
  }
  for (const Json& volume : spec["volumes"].Items()) {
    if (!volume["hostPath"].IsNull()) return "a hostPath volume";
  }
  for (const auto& [key, value] : pod["metadata"]["annotations"].Members()) {
    if (key.starts_with("container.apparmor.security.beta.kubernetes.io/") &&
        IsBeyond(value, {"runtime/default"}) && !value.Text().starts_with("localhost/"))
      return "its AppArmor annotation";
  }
  for (const char* list : {"initContainers", "containers", "ephemeralContainers"}) {
    for (const Json& container : spec[list].Items()) {
      if (std::string field = ContainerBeyondBaseline(container); !field.empty()) return field;
    }
  }
  return ContextBeyondBaseline(spec["securityContext"]);
}

}  // namespace berth::api
