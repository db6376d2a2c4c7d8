#include "engine/fleet/mirror.h"

#include <absl/strings/str_replace.h>

namespace berth::engine {
namespace {

PodPointer PodUsing(Resources requests) {
  return std::make_shared<const Pod>(Pod{.shape = {.requests = std::move(requests)}});
}

}  // namespace

void Mirror::Reflect(const ClusterReport& report) {
  while (!entered_.empty()) Withdraw();
  ReflectNodes(report.nodes);
  ReflectQueueUse(report.queue_use);
  ReflectObjects(report.queues);
  ReflectObjects(report.hyper_nodes);
  ReflectObjects(report.priority_classes);
}

void Mirror::ReflectNodes(const NodeSurvey& survey) {
  ClusterState& state = scheduler_.state();
  const std::vector<NodeSurvey::Row>& rows = survey.rows();
  shown_.resize(rows.size());
  // All that has changed goes first, since a name may have moved to another slot.
  std::vector<Slot> changed;
  for (Slot slot = 0; slot < rows.size(); ++slot) {
    if (std::max(rows[slot].node_changed, rows[slot].load_changed) <= seen_) continue;
    if (rows[slot].kind) changed.push_back(slot);
    const ShownNode shown = std::exchange(shown_[slot], {rows[slot].name});
    for (const PodPointer& pod : shown.residents) state.nodes().RemovePod(*pod, shown.name);
    if (shown.lasting) state.emptied_nodes().RemovePod(*shown.lasting, shown.name);
    if (shown.name != rows[slot].name) state.SetNode(shown.name, nullptr);
  }
  for (const Slot slot : changed) {
    if (rows[slot].node_changed > seen_)
      state.SetNode(rows[slot].name, std::make_shared<const Node>(survey.NodeAt(slot)));
    ShowLoad(survey, slot);
  }
  seen_ = survey.version();
}

void Mirror::ShowLoad(const NodeSurvey& survey, Slot slot) {
  ShownNode& shown = shown_[slot];
  const Occupancy& occupancy = *survey.rows()[slot].occupancy;
  Pod all{.shape = {.requests = survey.UsedAt(slot, survey.free()), .host_ports = occupancy.ports}};
  // A device counts each pod that has not named its cards.
  for (const Resources& requests : occupancy.cardless) {
    shown.residents.push_back(PodUsing(requests));
    for (auto& [resource, used] : all.shape.requests)
      used -= std::min(used, AmountOf(requests, resource));
  }
  std::erase_if(all.shape.requests, [](const auto& entry) { return entry.second == 0; });
  for (const auto& device : scheduler_.profile().devices) {
    const auto cards = occupancy.cards.find(std::string(device->name()));
    if (cards == occupancy.cards.end()) continue;
    for (const CardUse& use : cards->second) all.cards.emplace_back(use).device = device->name();
  }
  if (!all.shape.requests.empty() || !all.cards.empty() || !occupancy.ports.empty())
    shown.residents.push_back(std::make_shared<const Pod>(std::move(all)));

  ClusterState& state = scheduler_.state();
  for (const PodPointer& pod : shown.residents) state.nodes().AddPod(pod, shown.name);
  if (Resources lasting = survey.UsedAt(slot, survey.lasting_free()); !lasting.empty()) {
    shown.lasting = PodUsing(std::move(lasting));
    state.emptied_nodes().AddPod(shown.lasting, shown.name);
  }
}

// The nodes carry the load already, so each queue is charged by a job on a node that is not there.
void Mirror::ReflectQueueUse(const std::map<std::string, QueueUse>& uses) {
  ClusterState& state = scheduler_.state();
  const std::map<std::string, QueueUse> before = std::exchange(queue_use_, uses);
  for (const auto& [queue, use] : before) {
    if (uses.contains(queue)) continue;
    state.SetPod("/" + queue, nullptr);
    state.SetGroup("/" + queue, nullptr);
  }
  for (const auto& [queue, use] : uses) {
    if (before.contains(queue) && before.at(queue) == use) continue;
    if (!queue.empty()) {
      state.SetGroup(
          "/" + queue,
          std::make_shared<const PodGroup>(PodGroup{
              .name = queue, .min_resources = use.promised, .queue = queue, .admitted = true}));
    }
    state.SetPod("/" + queue,
                 std::make_shared<const Pod>(Pod{.name = queue,
                                                 .scheduler = queue.empty() ? "" : kScheduler,
                                                 .group = queue,
                                                 .node = "/",
                                                 .shape = {.requests = use.allocated}}));
  }
}

template <class T>
void Mirror::ReflectObjects(const Store<T>& reported) {
  const Store<T>* own = scheduler_.profile().stores.Subscribed<T>();
  if (!own || own->all() == reported.all()) return;
  for (const auto& [key, object] : std::map(own->all())) {
    if (!reported.Find(key)) scheduler_.state().Set<T>(key, nullptr);
  }
  for (const auto& [key, object] : reported.all()) scheduler_.state().Set(key, object);
}

void Mirror::Enter(const Workload& workload, std::optional<Time> created) {
  ClusterState& state = scheduler_.state();
  std::vector<std::string>& keys = entered_.emplace_back();
  for (const GangSpec& gang : workload.gangs) {
    PodGroup group = gang.group;
    group.created = created.value_or(group.created);
    while (state.FindJob(group.Key()))
      group.name = fmt::format("{}#{}", gang.group.name, ++renamed_);
    group.min_member += std::ssize(gang.footholds);
    keys.push_back(group.Key());
    state.SetGroup(keys.back(), std::make_shared<const PodGroup>(group));
    int64_t index = 0;
    const auto add = [&](const Pod& pattern) {
      const auto pod = std::make_shared<Pod>(pattern);
      pod->ns = group.ns;
      pod->name = fmt::format("{}-{}", group.name, index++);
      pod->group = group.name;
      pod->scheduler = kScheduler;
      pod->created = created.value_or(pod->created);
      state.SetPod(pod->Key(), pod);
    };
    for (const PodSet& set : gang.sets) {
      for (int64_t made = 0; made < set.count; ++made) add(set.pod);
    }
    for (const auto& [node, resources] : gang.footholds) {
      Pod member{.priority = gang.sets.front().pod.priority,
                 .node = node,
                 .shape = {.requests = resources}};
      // Its cards are on the node already.
      const auto wanted = [&](const auto& device) { return device->IsWantedBy(member.shape); };
      if (std::ranges::any_of(scheduler_.profile().devices, wanted)) member.shape.requests.clear();
      add(member);
    }
  }
}

void Mirror::EnterFirstInLine(const Workload& workload, Time created) {
  Workload first = workload;
  for (GangSpec& gang : first.gangs) {
    gang.group.priority_class.clear();
    for (PodSet& set : gang.sets) set.pod.priority = INT32_MAX;
  }
  Enter(first, created);
}

void Mirror::Withdraw() {
  ClusterState& state = scheduler_.state();
  for (const std::string& key : entered_.back()) {
    const Job& job = *state.FindJob(key);
    while (!job.tasks.empty()) state.SetPod(job.tasks.begin()->second.pod->Key(), nullptr);
    state.SetGroup(key, nullptr);
  }
  entered_.pop_back();
}

Trial Mirror::Run(Time now) {
  Trial trial;
  if (entered_.empty()) return trial;
  std::map<std::string, Wait> waits;
  Plan plan;
  do {
    plan = scheduler_.Cycle(now);
    for (std::vector<Binding>& gang : plan.starts)
      std::ranges::move(gang, std::back_inserter(trial.seats));
    for (Wait& wait : plan.waits) waits.try_emplace(wait.pod->ns + "/" + wait.pod->group, wait);
  } while (plan.revisit == now);
  scheduler_.TakeTouchedGroups();

  for (const std::string& key : entered_.back()) {
    Job& job = *scheduler_.state().FindJob(key);
    // The whole minimum, even where the scheduler would be content to start part of it.
    if (Gang(job, /*gangs=*/true).quorum.Met()) continue;
    const Wait& wait = waits[key];
    trial.hopeless |=
        job.hopeless || wait.cause == Wait::Cause::kUnsupported ||
        (wait.cause == Wait::Cause::kQuota &&
         !Quota(scheduler_.profile().quota, scheduler_.state()).Problem(job.queue).empty());
    if (trial.refusal) continue;
    trial.refusal = wait;
    if (const size_t mark = key.find('#'); mark != std::string::npos)
      absl::StrReplaceAll({{key.substr(mark), ""}}, &trial.refusal->message);
  }
  return trial;
}

}  // namespace berth::engine
