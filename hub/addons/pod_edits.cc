#include "hub/addons/pod_edits.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

namespace berth::hub::addons {

Json& PodSpecOf(Json& workload) { return workload.At("spec").At("template").At("spec"); }

void SetEnvironment(Json& pod, const std::string& name, const std::string& value, IfSet if_set) {
  // The kubelet would expand $(NAME), and halves $$.
  const Json variable{{"name", name}, {"value", absl::StrReplaceAll(value, {{"$", "$$"}})}};
  for (Json& container : pod.At("containers").Items()) {
    Json& env = container.At("env");
    const auto known =
        std::ranges::find(env.Items(), name, [](const Json& item) { return item["name"].Text(); });
    if (known == env.Items().end()) {
      env.Push(variable);
    } else if (if_set == IfSet::kReplace) {
      *known = variable;
    }
  }
}

void Mount(Json& pod, const Json& volume, const std::string& path) {
  const std::string& name = volume["name"].Text();
  for (Json& container : pod.At("containers").Items()) {
    Json& mounts = container.At("volumeMounts");
    if (mounts.Find("name", name).IsNull() && mounts.Find("mountPath", path).IsNull()) {
      mounts.Push({{"name", name}, {"mountPath", path}});
    }
  }
  if (pod["volumes"].Find("name", name).IsNull()) pod.At("volumes").Push(volume);
}

}  // namespace berth::hub::addons
