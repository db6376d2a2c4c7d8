#include "hub/replica_sets/replica_set_controller.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/crypto.h"
#include "hub/replica_sets/replica_set_status.h"
#include "hub/replica_sets/track_record.h"
#include "hub/rollout/cache_index.h"
#include "hub/rollout/writes.h"

namespace berth::hub::replica_sets {
namespace {

constexpr const char* kFinalizer = "work.open-cluster-management.io/manifest-work-cleanup";
constexpr const char* kSetLabel = "work.open-cluster-management.io/manifestworkreplicaset";
constexpr const char* kPlacementLabel = "work.open-cluster-management.io/placementname";
// The set's key, which may be too long for the label.
constexpr const char* kSetAnnotation = "berth.sh/replica-set";
constexpr const char* kStartedAnnotation = "berth.sh/rolled-out-at";

// A name that no other set has, short enough for a label.
std::string UniqueName(const Json& set) {
  return fmt::format("{}-{}", absl::StrReplaceAll(api::Name(set).substr(0, 46), {{".", "-"}}),
                     Sha256Hex(api::Key(set)).substr(0, 16));
}

std::string LabelOf(const Json& set) {
  const std::string plain = api::Namespace(set) + "." + api::Name(set);
  return api::IsLabelValue(plain) ? plain : UniqueName(set);
}

// Works that OCM made have the label alone.
std::string SetKeyOf(const Json& work) {
  std::string key = api::Label(work, kSetLabel);
  if (const size_t dot = key.find('.'); dot != std::string::npos) return key.replace(dot, 1, "/");
  return key.empty() ? key : api::Annotation(work, kSetAnnotation);
}

Json FrameOf(const Json& set, const std::string& placement, const std::string& cluster,
             const ObjectPointer& present) {
  Json work =
      api::NewObject(api::kManifestWork, cluster, present ? api::Name(*present) : UniqueName(set));
  Json& labels = work.At("metadata").At("labels");
  for (const auto& [key, value] : set["metadata"]["labels"].Members()) {
    // Those would make the work pass for some other controller's.
    const bool reserved = key.find("berth.sh/") != std::string::npos ||
                          key.find("open-cluster-management.io/") != std::string::npos;
    if (!reserved) labels.At(key) = value;
  }
  labels.At(kSetLabel) = LabelOf(set);
  labels.At(kPlacementLabel) = placement;
  work.At("metadata").At("annotations").At(kSetAnnotation) = api::Key(set);
  return work;
}

// What one visit to a set works with.
struct Visit {
  const Json& set;
  const rollout::WorkSpec spec;
  TrackRecord& record;
  const Time now = Now();
  std::map<std::string, ObjectPointer> works;  // By cluster.
  rollout::Writes writes;
};

class ReplicaSetController : public Controller {
 public:
  ReplicaSetController(Assembly& hub, Cache& sets)
      : Controller("ManifestWorkReplicaSet", 4, hub.client, hub.caches),
        view_(hub.view),
        sets_(sets),
        works_(hub.caches.works, SetKeyOf) {
    sets.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      const bool same_spec = before && after && api::Generation(*before) == api::Generation(*after);
      queue_.AddAfter(api::Key(after ? *after : *before), same_spec ? burst_delay_() : 0s);
    });
    caches_.works.OnTouch([this](const Json& work) {
      if (const std::string key = SetKeyOf(work); !key.empty()) Soon(key);
    });
    rollout::OnStandingChange(caches_, [this](const std::string& /*cluster*/) {
      for (const ObjectPointer& set : sets_.List()) Soon(api::Key(*set));
    });
    caches_.bindings.OnTouch([this](const Json& binding) {
      for (const ObjectPointer& set : sets_.List(api::Namespace(binding) + "/"))
        Soon(api::Key(*set));
    });
    rollout::OnPlacementChange(caches_, [this](const std::string& key) {
      const auto [ns, name] = api::SplitKey(key);
      for (const ObjectPointer& set : sets_.List(ns + "/")) {
        if (!(*set)["spec"]["placementRefs"].Find("name", name).IsNull()) Soon(api::Key(*set));
      }
    });
  }

 private:
  void Soon(const std::string& key) { queue_.AddAfter(key, burst_delay_()); }

  kube::Outcome Reconcile(const std::string& key) override {
    const ObjectPointer set = sets_.Get(key);
    std::unique_lock lock(mutex_);
    if (!set) {
      records_.erase(key);
      return kube::Finished();
    }
    TrackRecord& record = records_[key];
    lock.unlock();
    if (api::IsDeleting(*set)) return kube::Finished(CleanUp(*set));
    if (!api::HasFinalizer(*set, kFinalizer)) return kube::Finished(SetFinalizer(*set, true));
    return kube::Finished(RollOut(*set, record));
  }

  Status RollOut(const Json& set, TrackRecord& record) {
    Json spec = set["spec"]["manifestWorkTemplate"];
    const bool hollow = spec["workload"]["manifests"].Empty();
    rollout::AddProbes(spec);
    Visit visit{set, rollout::WorkSpec(std::move(spec)), record};

    const std::string prefix = api::Namespace(set) + "/";
    std::map<std::string, rollout::Presence> present;
    for (const ObjectPointer& work : works_.List(api::Key(set))) {
      const auto [first, alone] = visit.works.try_emplace(api::Namespace(*work), work);
      if (alone && !api::IsDeleting(*work)) {
        present[api::Namespace(*work)] = {prefix + api::Label(*work, kPlacementLabel),
                                          api::Annotation(*work, rollout::kGroupAnnotation)};
      }
      // OCM makes one for each Placement that selects the cluster.
      if (!alone && IsApplied(visit, *first->second)) Delete(work, visit.writes);
    }
    const std::span<const Json> refs = set["spec"]["placementRefs"].Items();
    std::vector<rollout::PlacementRef> placements;
    for (const Json& ref : refs) {
      placements.push_back({prefix + ref["name"].Text(), ref["rolloutStrategy"]});
    }
    rollout::Division division = rollout::Divide(
        placements, present, [](const Json& /*cluster*/) { return true; }, caches_, view_);
    for (const std::string& cluster : division.left_out) Delete(visit.works[cluster], visit.writes);

    std::vector<Progress> rollouts;
    const rollout::BoundClusters bound(caches_, api::Namespace(set));
    for (rollout::Lane& lane : division.lanes) {
      Confine(lane, bound);
      // More likely a slip of indentation than a wish to remove everything everywhere.
      if (hollow) lane.obstacle = "spec.manifestWorkTemplate.workload.manifests is empty";
      rollouts.push_back(Advance(visit, refs[rollouts.size()]["name"].Text(), std::move(lane)));
      queue_.AddAfter(api::Key(set), rollout::NextVisit(rollouts.back().plan.revisit));
    }
    record.EndVisit();

    Status written = rollout::RunAll(visit.writes);
    const Status refusal = rollout::IsRefusal(written) ? written : Status();
    BERTH_TRY(client_.PatchStatus(api::kManifestWorkReplicaSet, set,
                                  ReplicaSetStatus(set, rollouts, refusal, Now())));
    return written;
  }

  static bool IsApplied(const Visit& visit, const Json& work) {
    return visit.spec.IsIn(work) &&
           rollout::CurrentCondition(work, "Applied")["status"].Text() == "True";
  }

  // A set's author is a tenant, whose only claim on a cluster is a sound Placement and a binding.
  void Confine(rollout::Lane& lane, const rollout::BoundClusters& bound) const {
    if (lane.obstacle.empty()) lane.obstacle = lane.fault;
    for (rollout::Member& member : lane.members) {
      if (!member.IsSelected() || bound.Contains(caches_.clusters.Get(member.cluster))) continue;
      member.last_group = rollout::GroupChoice{member.group_name, member.group_index};
      member.group_index = rollout::Member::kUnselected;
    }
  }

  // Sets the stage of a member that has the present template. Returns whether it ever succeeded.
  bool Judge(Visit& visit, const Json& work, Duration soak, rollout::Member& member) const {
    const Time started =
        ParseTime(api::Annotation(work, kStartedAnnotation)).value_or(api::Created(work));
    const Time proven_by = member.down && soak > 0s
                               ? rollout::DownSince(caches_.clusters.Get(member.cluster)) - soak
                               : Time::max();
    return visit.record.Judge(work, rollout::JudgeWork(work), started, proven_by, visit.now,
                              member);
  }

  Progress Advance(Visit& visit, const std::string& placement, rollout::Lane lane) {
    Progress progress{placement};
    std::map<std::string, Json> notes;  // The annotations for each cluster's work.
    for (rollout::Member& member : lane.members) {
      static const Json kNone;
      const ObjectPointer work = visit.works[member.cluster];
      Json& note = notes[member.cluster];
      note.At(rollout::kGroupAnnotation) = lane.GroupNote(member, work ? *work : kNone);
      if (!work || api::IsDeleting(*work)) continue;
      ++progress.works;
      if (!visit.spec.IsIn(*work)) continue;
      if (Judge(visit, *work, lane.strategy.min_success_time, member)) {
        note.At(kSucceededAnnotation) = std::to_string(api::Generation(*work));
      }
      ++progress.updated;
      progress.applied += IsApplied(visit, *work) ? 1 : 0;
      progress.available += member.stage == rollout::Stage::kSucceeded ? 1 : 0;
    }
    progress.plan = lane.MakePlan(visit.now);
    progress.lane = std::move(lane);
    for (const std::string& cluster : progress.plan.start) {
      Start(visit, placement, cluster, notes[cluster]);
      notes.erase(cluster);
    }
    for (const auto& [cluster, note] : notes) {
      const ObjectPointer work = visit.works[cluster];
      if (!work || api::IsDeleting(*work)) continue;
      rollout::Mark(client_, api::kManifestWork, work,
                    {{"labels", {{kPlacementLabel, placement}}}, {"annotations", note}},
                    visit.writes);
    }
    return progress;
  }

  void Start(Visit& visit, const std::string& placement, const std::string& cluster,
             const Json& note) {
    const ObjectPointer work = visit.works[cluster];
    if (work && api::IsDeleting(*work)) return;  // Its end queues the set again.
    visit.writes.emplace_back([this, &visit, placement, cluster, work, note] {
      Json frame = FrameOf(visit.set, placement, cluster, work);
      Json& annotations = frame.At("metadata").At("annotations");
      annotations.At(rollout::kGroupAnnotation) = note[rollout::kGroupAnnotation];
      annotations.At(kStartedAnnotation) = FormatMicroTime(Now());
      return Within("cluster " + cluster, visit.spec.Write(client_, frame, work).status());
    });
  }

  void Delete(const ObjectPointer& work, rollout::Writes& writes) {
    if (api::IsDeleting(*work)) return;
    writes.emplace_back([this, work] { return client_.Delete(api::kManifestWork, *work); });
  }

  // Each deletion of a work queues the set again.
  Status CleanUp(const Json& set) {
    if (!api::HasFinalizer(set, kFinalizer)) return {};
    const bool foreground = set["spec"]["cascadeDeletionPolicy"].Text() == "Foreground";
    std::vector<ObjectPointer> works = works_.List(api::Key(set));
    const auto over = [&](const ObjectPointer& work) {
      return !foreground && api::IsDeleting(*work);
    };
    if (std::ranges::all_of(works, over)) {
      // The cache may not have the last works yet, and nothing would delete them later.
      const kube::Subscription ours{
          .kind = api::kManifestWork,
          .label_selector = fmt::format("{}={}", kSetLabel, LabelOf(set))};
      works.clear();
      BERTH_TRY(kube::List(client_, ours, {}, [&](Json work) {
                  works.push_back(std::make_shared<const Json>(std::move(work)));
                }).status());
      if (std::ranges::all_of(works, over)) return SetFinalizer(set, false);
    }
    rollout::Writes writes;
    for (const ObjectPointer& work : works) Delete(work, writes);
    return rollout::RunAll(writes);
  }

  Status SetFinalizer(const Json& set, bool wanted) {
    const Json patch = api::FinalizerPatch(set, kFinalizer, wanted);
    return IgnoreNotFound(
        client_.PatchUnchanged(api::kManifestWorkReplicaSet, set, patch).status());
  }

  FleetView& view_;
  rollout::BurstDelay burst_delay_{caches_.clusters};
  Cache& sets_;
  CacheIndex works_;
  std::mutex mutex_;
  // A record belongs to the worker that has its set.
  std::map<std::string, TrackRecord> records_;
};

}  // namespace

std::unique_ptr<Controller> MakeController(Assembly& hub) {
  auto& sets = hub.Keep<Cache>(hub.client, kube::Subscription{api::kManifestWorkReplicaSet});
  hub.informers.insert(&sets);
  return std::make_unique<ReplicaSetController>(hub, sets);
}

}  // namespace berth::hub::replica_sets
