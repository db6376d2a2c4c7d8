#include "hub/rollout/work_health.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

namespace berth::hub::rollout {
namespace {

// Where a kind of workload keeps its counts of pods.
struct Probe {
  const api::Kind* kind;
  bool well_known;
  const char* wanted;
  const char* running;
  const char* updated;
  const char* ready;
  const char* available;
};

constexpr std::array<Probe, 3> kProbes{{
    {&api::kDeployment, true, ".spec.replicas", ".status.replicas", ".status.updatedReplicas",
     ".status.readyReplicas", ".status.availableReplicas"},
    {&api::kStatefulSet, false, ".spec.replicas", ".status.replicas", ".status.updatedReplicas",
     ".status.readyReplicas", ".status.availableReplicas"},
    {&api::kDaemonSet, true, ".status.desiredNumberScheduled", ".status.currentNumberScheduled",
     ".status.updatedNumberScheduled", ".status.numberReady", ".status.numberAvailable"},
}};

const Probe* ProbeOf(const Json& manifest) {
  if (manifest["apiVersion"].Text() != "apps/v1") return nullptr;
  const auto* found = std::ranges::find(kProbes, manifest["kind"].Text(),
                                        [](const Probe& probe) { return probe.kind->name; });
  return found == kProbes.end() ? nullptr : found;
}

Json RuleOf(const Probe& probe) {
  StringMap paths{{"berthGeneration", ".metadata.generation"},
                  {"berthObserved", ".status.observedGeneration"},
                  {"berthWanted", probe.wanted},
                  {"berthRunning", probe.running},
                  {"berthUpdated", probe.updated},
                  {"berthReady", probe.ready},
                  {"berthAvailable", probe.available}};
  if (probe.kind == &api::kDeployment) {
    paths["berthProgress"] = R"(.status.conditions[?(@.type=="Progressing")].reason)";
  }
  Json rule{{"type", "JSONPaths"}};
  for (const auto& [name, path] : paths)
    rule.At("jsonPaths").Push({{"name", name}, {"path", path}});
  return rule;
}

bool Identifies(const Json& patterns, const Json& identifier) {
  return std::ranges::all_of(identifier.Members(), [&](const JsonMember& field) {
    return fnmatch(patterns[field.key].Text().c_str(), field.value.Text().c_str(), 0) == 0;
  });
}

// Otherwise its old pods stay until someone deletes them, which no rollout can wait for.
bool ReplacesItsPods(const Json& manifest) {
  const Json& strategy = manifest["spec"]["updateStrategy"];
  return strategy["type"].Text() != "OnDelete" &&
         strategy["rollingUpdate"]["partition"].Integer().value_or(0) == 0;
}

api::Condition Availability(std::optional<bool> status, const char* reason, std::string message) {
  return {"Available", status, reason, std::move(message)};
}

// Ready pods may all be the old version's, so a rollout asks what `kubectl rollout status` does.
Health JudgeWorkload(const Json& manifest, const Json& values) {
  const std::string what = manifest["kind"].Text() + " " + api::Key(manifest);
  if (values["berthGeneration"].IsNull()) {
    const std::string why = what + " has not been probed yet";
    return {Availability(std::nullopt, "NoProbeResult", why), Stage::kProgressing, why};
  }
  const auto count = [&](const char* name) { return values[name].Integer().value_or(0); };
  const int64_t wanted = count("berthWanted");
  const auto of_wanted = [&](const char* name, const char* state) {
    return fmt::format("{} has {} of {} pods {}", what, count(name), wanted, state);
  };

  Health health{Availability(true, "ProbeAvailable", "")};
  const bool on_every_node = manifest["kind"].Text() == api::kDaemonSet.name;
  if (on_every_node && count("berthObserved") == 0) {
    health.available = Availability(std::nullopt, "NoProbeResult", what + " has no status yet");
  } else if (count("berthReady") < (on_every_node ? wanted : std::min<int64_t>(wanted, 1))) {
    health.available = Availability(false, "ProbeUnavailable", of_wanted("berthReady", "ready"));
  }

  const bool replaces = ReplacesItsPods(manifest);
  if (count("berthObserved") < count("berthGeneration")) {
    health.why = what + " waits for its controller";
  } else if (values["berthProgress"].Text() == "ProgressDeadlineExceeded") {
    health.stage = Stage::kFailed;
    health.why = what + " exceeded its progressDeadlineSeconds";
  } else if (replaces && count("berthUpdated") < wanted) {
    health.why = of_wanted("berthUpdated", "updated");
  } else if (replaces && count("berthRunning") > count("berthUpdated")) {
    health.why = what + " still has old pods";
  } else if (count("berthAvailable") < wanted) {
    health.why = of_wanted("berthAvailable", "available");
  } else {
    health.stage = Stage::kSucceeded;
  }
  return health;
}

Health JudgeConditions(const Json& work) {
  Health health{Availability(true, "ProbeAvailable", "it is applied, and its workloads are ready"),
                Stage::kSucceeded};
  const auto is = [&](const char* type, const char* status) {
    return CurrentCondition(work, type)["status"].Text() == status;
  };
  const auto judge = [&](Stage stage, const char* type, const char* fallback) {
    health.stage = stage;
    health.why = CurrentCondition(work, type)["message"].TextOr(fallback);
  };
  if (is("Applied", "False")) {
    judge(Stage::kFailed, "Applied", "it could not be applied");
  } else if (is("Degraded", "True")) {
    judge(Stage::kFailed, "Degraded", "the work is degraded");
  } else if (!is("Applied", "True")) {
    judge(Stage::kProgressing, "Applied", "waiting for the cluster's link");
  } else if (!is("Available", "True")) {
    judge(Stage::kProgressing, "Available", "not all of its objects exist");
  } else if (is("Progressing", "True")) {
    judge(Stage::kProgressing, "Progressing", "the work is progressing");
  }

  // Until the link reports on a new generation, its last report stands.
  for (const char* type : {"Available", "Applied"}) {
    const Json& condition = api::FindCondition(work, type);
    if (condition["status"].Text() == "False") {
      health.available = Availability(false, "WorkNotApplied", condition["message"].Text());
    } else if (condition["status"].Text() != "True") {
      health.available = Availability(std::nullopt, "WorkNotApplied", health.why);
    }
  }
  return health;
}

}  // namespace

void AddProbes(Json& work_spec) {
  Json configured{{"manifestConfigs", work_spec["manifestConfigs"]}};
  for (const Json& manifest : work_spec["workload"]["manifests"].Items()) {
    const Probe* probe = ProbeOf(manifest);
    if (probe == nullptr) continue;
    if (probe->well_known) {
      AddFeedbackRule(configured, manifest, *probe->kind, {{"type", "WellKnownStatus"}});
    }
    AddFeedbackRule(configured, manifest, *probe->kind, RuleOf(*probe));
  }
  const Json& configs = configured["manifestConfigs"];
  if (!configs.IsNull()) work_spec.At("manifestConfigs") = configs;
}

void AddFeedbackRule(Json& work_spec, const Json& manifest, const api::Kind& kind,
                     const Json& rule) {
  const Json identifier{{"group", kind.group},
                        {"resource", kind.plural},
                        {"namespace", api::Namespace(manifest)},
                        {"name", api::Name(manifest)}};
  Json& configs = work_spec.At("manifestConfigs");
  // Only the first matching entry that has rules counts, and its pattern may match other objects.
  const auto effective = std::ranges::find_if(configs.Items(), [&](const Json& config) {
    return !config["feedbackRules"].Empty() && Identifies(config["resourceIdentifier"], identifier);
  });
  const size_t index = effective - configs.Items().begin();
  const Json found = effective == configs.Items().end() ? Json() : *effective;
  if (found["resourceIdentifier"] != identifier) {
    configs.Push({{"resourceIdentifier", identifier}, {"feedbackRules", found["feedbackRules"]}});
    const std::span<Json> all = configs.Items();
    std::rotate(all.begin() + index, all.end() - 1, all.end());
  }
  Json& rules = configs.Items()[index].At("feedbackRules");
  if (std::ranges::count(rules.Items(), rule) == 0) rules.Push(rule);
}

Json FeedbackOf(const Json& work, const Json& manifest) {
  Json values;
  for (const Json& reported : work["status"]["resourceStatus"]["manifests"].Items()) {
    const Json& meta = reported["resourceMeta"];
    if (meta["name"].Text() != api::Name(manifest) || meta["kind"] != manifest["kind"] ||
        meta["namespace"].Text() != api::Namespace(manifest)) {
      continue;
    }
    for (const Json& value : reported["statusFeedback"]["values"].Items()) {
      for (const auto& [type, content] : value["fieldValue"].Members()) {
        if (type != "type") values.At(value["name"].Text()) = content;
      }
    }
  }
  return values;
}

const Json& CurrentCondition(const Json& work, std::string_view type) {
  static const Json kNone;
  const Json& condition = api::FindCondition(work, type);
  return condition["observedGeneration"].Integer() == api::Generation(work) ? condition : kNone;
}

Health JudgeWork(const Json& work) {
  Health health = JudgeConditions(work);
  const bool reported = !CurrentCondition(work, "Applied").IsNull();
  for (const Json& manifest : work["spec"]["workload"]["manifests"].Items()) {
    if (ProbeOf(manifest) == nullptr) continue;
    Health one = JudgeWorkload(manifest, FeedbackOf(work, manifest));
    if (health.available.status == true && one.available.status != true) {
      health.available = std::move(one.available);
    }
    const bool worse = one.stage == Stage::kFailed ? health.stage != Stage::kFailed
                                                   : health.stage == Stage::kSucceeded;
    if (reported && worse) {
      health.stage = one.stage;
      health.why = std::move(one.why);
    }
  }
  return health;
}

}  // namespace berth::hub::rollout
