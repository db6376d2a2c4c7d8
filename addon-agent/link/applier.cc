#include "addon-agent/link/applier.h"

#include <algorithm>

#include "addon-agent/link/feedback.h"
#include "base/crypto.h"

namespace berth::addon_agent {
namespace {

using Strategy = ObjectPolicy::Strategy;

// Everything is read and applied afresh this often, in case a watch has stalled.
constexpr Duration kRefreshPeriod = 1min;
// Between two repairs of one object, so that a dispute with another controller stays slow.
constexpr Duration kRepairGap = 5s;

void Describe(const Json& manifest, v1::ManifestReport& report) {
  const auto [group, version] = api::SplitApiVersion(manifest["apiVersion"].Text());
  report.set_group(group);
  report.set_version(version);
  report.set_kind(manifest["kind"].Text());
  report.set_ns(api::Namespace(manifest));
  report.set_name(api::Name(manifest));
}

void Add(v1::ManifestReport& report, const api::Condition& condition) {
  v1::Condition& added = *report.add_conditions();
  added.set_type(condition.type);
  if (condition.status) added.set_status(*condition.status);
  added.set_reason(condition.reason);
  added.set_message(condition.message);
}

const std::string& VersionOf(const Json& live) {
  return live["metadata"]["resourceVersion"].Text();
}

std::string ContentHash(Json live) {
  live.Erase("status");
  live.At("metadata").Erase("resourceVersion");
  return Sha256Hex(live.Dump());
}

Delivery* Settled(Deliveries& deliveries, const kube::Ref& ref, const v1::Work& work) {
  const auto found = deliveries.find(ObjectId::Of(ref));
  return found != deliveries.end() && found->second.settled_for == work.uid() ? &found->second
                                                                              : nullptr;
}

std::vector<const Target*> YetToCreateOnce(const std::map<size_t, Target>& targets,
                                           Deliveries& deliveries, const v1::Work& work) {
  std::vector<const Target*> pending;
  for (const auto& [index, target] : targets) {
    if (target.policy.strategy == Strategy::kCreateOnce &&
        Settled(deliveries, target.ref, work) == nullptr) {
      pending.push_back(&target);
    }
  }
  return pending;
}

// A job that has come and gone is in nobody's way, unlike a ConfigMap that has.
bool HoldsOthersBack(const Target& target, const v1::ManifestReport& report) {
  if (target.policy.strategy != Strategy::kCreateOnce) return false;
  const auto vanished = [](const v1::Condition& found) { return found.reason() == "Vanished"; };
  return !report.problem().empty() ||
         (IsPrerequisite(target.manifest) && std::ranges::any_of(report.conditions(), vanished));
}

// For the manifest's Applied condition. Empty for the general one.
const char* ReasonOf(const Status& status, const ObjectPolicy& policy) {
  if (absl::IsAlreadyExists(status)) return "AlreadyExists";
  if (absl::IsAborted(status) && !policy.force) return "ApplyConflict";
  if (absl::IsFailedPrecondition(status) && policy.strategy == Strategy::kCreateOnce) {
    return "HeldBack";
  }
  // The code alone also stands for other answers, and for the link's own objections.
  const std::string message = Message(status);
  return message.ends_with("(HTTP 400)") || message.ends_with("(HTTP 422)") ? "Invalid" : "";
}

// An object that has completed for a work stays so, and is not run again.
void NoteCompletion(const Target& target, const Json& state, const v1::Work& work,
                    Deliveries& deliveries) {
  for (const api::Condition& condition : JudgeConditions(target.policy.condition_rules, state)) {
    const auto found = deliveries.find(ObjectId::Of(target.ref));
    if (condition.type != "Complete" || condition.status != true || found == deliveries.end())
      continue;
    if (!found->second.uid.empty() && found->second.uid != api::Uid(state)) continue;
    found->second.settled_for = work.uid();
    found->second.complete = true;
  }
}

}  // namespace

Applier::Pass Applier::Apply(const v1::Work& work) {
  Pass pass{.revisit = kRefreshPeriod};
  const Result<Json> spec = Json::Parse(work.spec_json());
  if (const Status valid = spec.ok() ? CheckSupported(*spec) : spec.status(); !valid.ok()) {
    pass.report.set_problem(Message(valid));
    return pass;
  }
  for (const std::string& field : IgnoredFields(*spec)) pass.report.add_ignored_fields(field);
  const Json& manifests = (*spec)["workload"]["manifests"];

  std::map<size_t, Target> targets;
  std::set<ObjectId> wanted;
  std::vector<kube::Ref> refs;
  const Json* unplaced_once = nullptr;
  for (const Json& manifest : manifests.Items()) {
    const auto index = static_cast<size_t>(pass.report.manifests_size());
    v1::ManifestReport& result = *pass.report.add_manifests();
    Describe(manifest, result);
    Result<kube::Ref> ref = Locate(discovery_, manifest);
    if (ref.ok() && !wanted.insert(ObjectId::Of(*ref)).second) ref = Invalid("is listed twice");
    if (!ref.ok()) {
      result.set_problem(Message(ref.status()));
      Add(result, {"Available", false, "ResourceNotAvailable", ""});
      if (IsCreateOnce(manifest)) unplaced_once = &manifest;
      continue;
    }
    result.set_resource(ref->kind.plural);
    targets.emplace(index, Target{manifest, *ref, PolicyFor(*spec, manifest, *ref)});
    refs.push_back(*ref);
  }
  watch_.Follow(work.name(), refs);

  Memory& memory = MemoryOf(work);
  Deliveries deliveries = ledger_.Of(work.name());
  ObjectWriter writer(client_, ledger_, work.name(), work.uid(), manifests, deliveries);
  OnceGate gate(writer, YetToCreateOnce(targets, deliveries, work));
  if (unplaced_once != nullptr) gate.Close(*unplaced_once);
  for (const size_t index : ApplyOrder(manifests)) {
    const auto found = targets.find(index);
    if (found == targets.end()) continue;
    const Target& target = found->second;
    Sighting& sighting = memory.sightings[ObjectId::Of(target.ref)];
    if (!sighting.version || sighting.version != watch_.VersionOf(target.ref)) {
      Visit(target, {work, deliveries, writer, gate}, sighting);
    }
    if (HoldsOthersBack(target, sighting.report)) gate.Close(target.manifest);
    if (!sighting.version) pass.revisit = kRepairGap;
    pass.report.mutable_manifests(static_cast<int>(index))->MergeFrom(sighting.report);
  }

  // A manifest that failed may be the replacement of one that would be removed.
  const bool all_applied = std::ranges::all_of(
      pass.report.manifests(), [](const auto& result) { return result.problem().empty(); });
  const Result<std::string> remaining =
      all_applied ? remover_.Prune(work.name(), *spec, wanted, deliveries) : std::string();
  if (remaining.ok() && !remaining->empty()) pass.revisit = kRepairGap;
  const Status saved = ledger_.Save(work.name(), deliveries);
  if (!saved.ok()) memories_.erase(work.name());  // What was learnt must be learnt again.
  pass.report.set_problem(Message(remaining.ok() ? saved : remaining.status()));
  return pass;
}

void Applier::Forget(const std::string& work) {
  watch_.Follow(work, {});
  memories_.erase(work);
}

Applier::Memory& Applier::MemoryOf(const v1::Work& work) {
  Memory& memory = memories_[work.name()];
  const std::string version = fmt::format("{}/{}", work.uid(), work.generation());
  if (memory.work_version != version || Stopwatch::now() - memory.since >= kRefreshPeriod) {
    memory = {version, Stopwatch::now()};
  }
  return memory;
}

void Applier::Visit(const Target& target, const Context& context, Sighting& sighting) {
  Result<Json> live = client_.Find(target.ref);
  const bool seen_before = sighting.version.has_value();
  // The watch is about to tell how the object ended, such as a Job deleted as soon as it completed.
  if (live.ok() && live->IsNull() && seen_before &&
      !watch_.VersionOf(target.ref).value_or("").empty()) {
    return;
  }

  v1::ManifestReport& report = sighting.report;
  report.Clear();
  sighting.version.reset();
  for (const Json& rule : target.policy.condition_rules.Items()) {
    report.add_ruled_conditions(rule["condition"].Text());
  }
  if (!live.ok()) {
    report.set_problem(Message(live.status()));
    Add(report, {"Available", std::nullopt, "FetchingResourceFailed", report.problem()});
    return;
  }

  if (live->IsNull() && seen_before) {
    NoteCompletion(target, watch_.LastStateOf(target.ref), context.work, context.deliveries);
  }
  const Status status = Converge(target, context, sighting, *live);
  report.set_problem(Message(status));
  report.set_problem_reason(ReasonOf(status, target.policy));
  Observe(target, context, *live, report);
}

Status Applier::Converge(const Target& target, const Context& context, Sighting& sighting,
                         Json& live) {
  const Strategy strategy = target.policy.strategy;
  const std::string version = VersionOf(live);
  const Delivery* settled = Settled(context.deliveries, target.ref, context.work);
  if (settled == nullptr && strategy == Strategy::kCreateOnce) {
    if (!live.IsNull()) {
      live = {};
      return Error(Code::kAlreadyExists, "exists already, and this work did not create it");
    }
    BERTH_TRY(context.gate.Admit(target));
    BERTH_ASSIGN(live, context.writer.Create(target));
    sighting.version = VersionOf(live);
    return {};
  }

  Delivery& delivery = context.deliveries[ObjectId::Of(target.ref)];
  delivery.orphan = target.policy.orphan;
  delivery.read_only = strategy == Strategy::kReadOnly;
  if (!live.IsNull() && delivery.Created(live)) delivery.uid = api::Uid(live);
  if (settled != nullptr) {
    if (delivery.once && !delivery.Created(live)) live = {};
    sighting.version = version;
    return {};
  }
  // What an earlier work of this name settled does not bind this one.
  delivery = {.mark = delivery.mark,
              .uid = delivery.uid,
              .orphan = delivery.orphan,
              .applied_hash = delivery.applied_hash,
              .read_only = delivery.read_only};

  if (strategy == Strategy::kReadOnly) {
    if (live.IsNull()) return Invalid("is ReadOnly, and does not exist");
  } else if (api::IsDeleting(live)) {
    return Invalid("is being deleted");
  } else if (live.IsNull() ||
             (strategy == Strategy::kApply && ContentHash(live) != sighting.content_hash)) {
    if (sighting.repaired && Stopwatch::now() - *sighting.repaired < kRepairGap) return {};
    BERTH_ASSIGN(
        live, live.IsNull() ? context.writer.Create(target) : context.writer.Update(target, live));
    if (!sighting.content_hash.empty() && VersionOf(live) != version) {
      sighting.repaired = Stopwatch::now();
    }
    sighting.content_hash = ContentHash(live);
  }
  sighting.version = VersionOf(live);
  return {};
}

void Applier::Observe(const Target& target, const Context& context, const Json& live,
                      v1::ManifestReport& report) {
  const ObjectPolicy& policy = target.policy;
  NoteCompletion(target, live, context.work, context.deliveries);
  Delivery* settled = Settled(context.deliveries, target.ref, context.work);
  const bool vanished = live.IsNull() && settled != nullptr && report.problem().empty();
  if (vanished) {
    Add(report, {"Available", false, "Vanished", "it is gone, and will not be created again"});
  } else {
    Add(report, {"Available", !live.IsNull(),
                 live.IsNull() ? "ResourceNotAvailable" : "ResourceAvailable", ""});
  }

  const Json last = vanished ? watch_.LastStateOf(target.ref) : Json();
  const Json& state = vanished && settled->Created(last) ? last : live;
  Feedback feedback;
  if (!state.IsNull()) {
    feedback = ReadFeedback(policy.feedback_rules, state);
    const char* reason =
        feedback.values.Empty() ? "NoStatusFeedbackSynced" : "StatusFeedbackSynced";
    Add(report,
        {"StatusFeedbackSynced", feedback.problem.ok(),
         feedback.problem.ok() ? reason : "StatusFeedbackSyncFailed", Message(feedback.problem)});
    for (const api::Condition& condition : JudgeConditions(policy.condition_rules, state)) {
      if (condition.type != "Complete" || settled == nullptr || !settled->complete)
        Add(report, condition);
    }
    if (settled != nullptr) settled->feedback = feedback.values;
  }
  if (settled != nullptr && settled->complete) {
    Add(report, {"Complete", true, "ConditionRuleEvaluated", "it has finished"});
  }
  report.set_feedback_json((settled != nullptr ? settled->feedback : feedback.values).Dump());
}

}  // namespace berth::addon_agent
