// Turns Placements into PlacementDecisions. Beside OCM it takes exactly the Placements that OCM is
// told to skip; otherwise it skips those itself.
#include "api/ocm_names.h"
#include "api/placement.h"
#include "api/workload.h"
#include "hub/parts.h"
#include "hub/placement/decision_pages.h"
#include "hub/placement/dispatch.h"
#include "hub/placement/score_pace.h"

namespace berth::hub {
namespace {

constexpr const char* kSatisfied = "PlacementSatisfied";
constexpr const char* kMisconfigured = "PlacementMisconfigured";
// No Placement has this key.
constexpr const char* kBalanceKey = "balance";
constexpr auto kBalancePeriod = 1s;
// When many decisions change at once, a status that has only their time waits for the last.
constexpr auto kScoreTimeDelay = 2s;

const char* ReasonFor(engine::Decision::Outcome outcome) {
  using Outcome = engine::Decision::Outcome;
  switch (outcome) {
    case Outcome::kNoBindings:
      return "NoManagedClusterSetBindings";
    case Outcome::kNoIntersection:
      return "NoIntersection";
    case Outcome::kSetsEmpty:
      return "AllManagedClusterSetsEmpty";
    case Outcome::kNoneMatched:
      return "NoManagedClusterMatched";
    case Outcome::kTooFew:
      return "NotAllDecisionsScheduled";
    case Outcome::kSatisfied:
      break;
  }
  return "AllDecisionsScheduled";
}

std::string VersionOf(const Json& placement, int64_t generation) {
  return fmt::format("{}/{}", api::Uid(placement), generation);
}

class PlacementController : public Controller {
 public:
  PlacementController(Assembly& hub, Duration hold)
      : Controller("placement", 16, hub.client, hub.caches),
        view_(hub.view),
        dispatch_(hub.dispatch),
        beside_ocm_(hub.beside_ocm),
        hold_(hold) {
    const auto revisit = [this](const std::string& key) { queue_.Add(key); };
    QueueChanges(caches_.placements, queue_);
    caches_.decisions.OnTouch([this](const Json& page) { queue_.Add(PlacementKeyOf(page)); });
    view_.Listen({revisit, [this] { queue_.AddAfter(kBalanceKey, kBalancePeriod); }});

    dispatch_.Register(api::kPlacement,
                       {std::bind_front(&PlacementController::File, this), revisit});
    caches_.placements.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      if (WorkloadVersion(before) != WorkloadVersion(after))
        dispatch_.Refile(api::kPlacement, api::Key(after ? *after : *before));
    });
  }

 private:
  bool IsOurs(const ObjectPointer& placement) const {
    return placement && !api::IsDeleting(*placement) &&
           (api::Annotation(*placement, api::kSchedulingDisabledAnnotation) == "true") ==
               beside_ocm_;
  }

  // Empty for a Placement that needs no room.
  std::string WorkloadVersion(const ObjectPointer& placement) const {
    if (!IsOurs(placement) || !api::HasWorkload(*placement)) return "";
    return VersionOf(*placement, api::Generation(*placement)) +
           api::Annotation(*placement, api::kWorkloadAnnotation);
  }

  Result<std::optional<Dispatch::Filing>> File(const std::string& key) const {
    const ObjectPointer placement = caches_.placements.Get(key);
    if (WorkloadVersion(placement).empty()) return std::nullopt;
    BERTH_ASSIGN(engine::Application application, api::DecodeApplication(*placement));
    application.hold = hold_;
    return Dispatch::Filing{
        application, StoredAward(caches_.decisions, *placement, application.digest).bookings};
  }

  kube::Outcome Reconcile(const std::string& key) override {
    if (key == kBalanceKey) {
      view_.Rebalance();
      return kube::Finished();
    }
    const ObjectPointer placement = caches_.placements.Get(key);
    if (IsOurs(placement))
      return api::HasWorkload(*placement) ? PlaceWorkload(*placement) : Place(*placement);
    view_.Disown(key);
    pace_.Forget(key);
    return kube::Finished(placement ? Status() : DeleteOrphans(key));
  }

  Status DeleteOrphans(const std::string& key) {
    // Another scheduler's page may reach the cache before its Placement does.
    const auto [ns, name] = api::SplitKey(key);
    if (name.empty()) return {};
    BERTH_ASSIGN(const Json present, client_.Find({api::kPlacement, ns, name}));
    return present.IsNull() ? DeletePages(client_, caches_.decisions, key) : Status();
  }

  kube::Outcome Place(const Json& placement) {
    const Result<engine::Placement> spec = api::DecodePlacement(placement);
    if (!spec.ok()) return Refuse(placement, spec.status());
    Result<engine::Decision> decision = view_.Decide(api::Key(placement), *spec);
    if (!decision.ok()) return Refuse(placement, decision.status());
    if (decision->valid_until != Time::max())
      queue_.AddAfter(api::Key(placement), decision->valid_until - Now() + 1ms);
    return Publish(placement, *spec, {.decision = *std::move(decision)});
  }

  kube::Outcome PlaceWorkload(const Json& placement) {
    const Result<engine::Application> application = api::DecodeApplication(placement);
    if (!application.ok()) return Refuse(placement, application.status());
    const std::string key = api::Key(placement);
    std::optional<engine::Award> award =
        dispatch_.AwardOf(api::kPlacement, key, application->digest);
    if (!award) return kube::Finished();
    if (!award->problem.ok()) return Refuse(placement, award->problem);
    view_.Record(key, award->decision.Selected());
    return Publish(placement, application->placement, *std::move(award));
  }

  // The decisions stand: a typo must not take running work off its clusters.
  kube::Outcome Refuse(const Json& placement, const Status& problem) {
    const Json conditions =
        api::WithConditions(placement,
                            {{kMisconfigured, true, "Misconfigured", Message(problem)},
                             {kSatisfied, false, "NotAllDecisionsScheduled",
                              "misconfigured; earlier decisions are kept"}},
                            Now());
    return kube::Finished(
        client_.PatchStatus(api::kPlacement, placement, {{"conditions", conditions}}));
  }

  // Holds new scores back while the selection is the same and scoreRateLimit has not passed.
  ScorePace::Shown ScoresToShow(const Json& placement, const engine::Placement& spec,
                                const engine::ClusterScores& scores, Time now) {
    const std::string key = api::Key(placement);
    std::optional<ScorePace::Shown> shown = pace_.Of(key);
    if (!shown) {
      const Json& observed = api::FindCondition(placement, kSatisfied)["observedGeneration"];
      shown = {VersionOf(placement, observed.Integer().value_or(0)),
               StoredAward(caches_.decisions, placement, "").decision.scores,
               ParseTime(placement["status"]["lastScoreUpdateTime"].Text()).value_or(Time())};
    }
    const std::string version = VersionOf(placement, api::Generation(placement));
    if (shown->scores == scores) return {version, scores, shown->since};
    const auto name = &engine::ClusterScores::value_type::first;
    const Duration wait = shown->since + spec.score_period - now;
    if (wait <= 0s || shown->version != version ||
        !std::ranges::equal(shown->scores, scores, {}, name, name))
      return {version, scores, now};
    queue_.AddAfter(key, wait);
    return *std::move(shown);
  }

  kube::Outcome Publish(const Json& placement, const engine::Placement& spec, engine::Award award) {
    const Time now = Now();
    engine::Decision& decision = award.decision;
    const ScorePace::Shown shown = ScoresToShow(placement, spec, decision.scores, now);
    decision.scores = shown.scores;
    BERTH_ASSIGN(const Json groups, WritePages(client_, caches_.decisions, placement, spec, award));
    pace_.Set(api::Key(placement), shown);

    const Json conditions =
        api::WithConditions(placement,
                            {{kMisconfigured, false, "Succeedconfigured", "the Placement is valid"},
                             {kSatisfied, decision.outcome == engine::Decision::Outcome::kSatisfied,
                              ReasonFor(decision.outcome), decision.message}},
                            now);
    Json status{{"conditions", conditions},
                {"decisionGroups", groups},
                {"numberOfSelectedClusters", decision.scores.size()}};
    const auto is_stored = [&](const JsonMember& member) {
      return placement["status"][member.key] == member.value;
    };
    if (now < shown.since + kScoreTimeDelay && std::ranges::all_of(status.Members(), is_stored))
      return kube::Next{shown.since + kScoreTimeDelay - now};
    if (shown.since != Time()) status.At("lastScoreUpdateTime") = FormatTime(shown.since);
    return kube::Finished(client_.PatchStatus(api::kPlacement, placement, status));
  }

  FleetView& view_;
  Dispatch& dispatch_;
  const bool beside_ocm_;
  const Duration hold_;
  ScorePace pace_;
};

}  // namespace

void AddPlacement(Assembly& hub, const PlacementOptions& options) {
  hub.controllers.push_back(std::make_unique<PlacementController>(hub, options.hold));
}

}  // namespace berth::hub
