#include "hub/placement/placement_controller.h"

#include "api/ocm_names.h"
#include "hub/placement/decision_pages.h"

namespace berth::hub {
namespace {

constexpr const char* kSatisfied = "PlacementSatisfied";
constexpr const char* kMisconfigured = "PlacementMisconfigured";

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

class PlacementController : public Controller {
 public:
  PlacementController(kube::Client& client, Caches& caches, FleetView& view, bool beside_ocm)
      : Controller("placement", 16, client, caches), view_(view), beside_ocm_(beside_ocm) {
    QueueChanges(caches.placements, queue_);
    caches.decisions.OnTouch([this](const Json& page) { queue_.Add(PlacementKeyOf(page)); });
    view.OnStale([this](const std::string& key) { queue_.Add(key); });
  }

 private:
  kube::Outcome Reconcile(const std::string& key) override {
    const ObjectPointer placement = caches_.placements.Get(key);
    if (placement && !api::IsDeleting(*placement) &&
        (api::Annotation(*placement, api::kSchedulingDisabledAnnotation) == "true") ==
            beside_ocm_) {
      return Place(*placement);
    }
    view_.Disown(key);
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
    const Result<engine::Decision> decision = view_.Decide(placement);
    if (!decision.ok()) {
      // The decisions stand: a typo must not take running work off its clusters.
      const Json conditions =
          api::WithConditions(placement,
                              {{kMisconfigured, true, "Misconfigured", Message(decision.status())},
                               {kSatisfied, false, "NotAllDecisionsScheduled",
                                "misconfigured; earlier decisions are kept"}},
                              Now());
      return kube::Finished(
          client_.PatchStatus(api::kPlacement, placement, {{"conditions", conditions}}));
    }

    BERTH_ASSIGN(const Json groups,
                 WritePages(client_, caches_.decisions, placement, decision->groups));
    const Json conditions = api::WithConditions(
        placement,
        {{kMisconfigured, false, "Succeedconfigured", "the Placement is valid"},
         {kSatisfied, decision->outcome == engine::Decision::Outcome::kSatisfied,
          ReasonFor(decision->outcome), decision->message}},
        Now());
    BERTH_TRY(client_.PatchStatus(api::kPlacement, placement,
                                  {{"conditions", conditions},
                                   {"decisionGroups", groups},
                                   {"numberOfSelectedClusters", decision->Selected().size()}}));
    if (decision->valid_until == Time::max()) return kube::Finished();
    return kube::Next{decision->valid_until - Now() + 1ms};
  }

  FleetView& view_;
  const bool beside_ocm_;
};

}  // namespace

std::unique_ptr<Controller> MakePlacementController(kube::Client& client, Caches& caches,
                                                    FleetView& view, bool beside_ocm) {
  return std::make_unique<PlacementController>(client, caches, view, beside_ocm);
}

}  // namespace berth::hub
