#include "hub/placement/decision_pages.h"

#include <span>

#include "api/ocm_names.h"
#include "api/workload.h"
#include "kube/list_watch.h"

namespace berth::hub {
namespace {

constexpr size_t kPageSize = 100;
constexpr const char* kPageInfix = "-decision-";
constexpr const char* kBookingsAnnotation = "berth.sh/reservations";

using Pages = std::map<std::string, ObjectPointer>;  // By name.

Pages PagesOf(const Cache& decisions, const std::string& placement_key) {
  Pages pages;
  for (const ObjectPointer& page : decisions.List(placement_key + kPageInfix)) {
    if (PlacementKeyOf(*page) == placement_key) pages[api::Name(*page)] = page;
  }
  return pages;
}

std::vector<std::string> ClustersOn(const Json& page) {
  std::vector<std::string> clusters;
  for (const Json& chosen : page["status"]["decisions"].Items())
    clusters.push_back(chosen["clusterName"].Text());
  return clusters;
}

bool HasMetadataOf(const Json& present, const Json& wanted) {
  for (const auto& [key, value] : wanted["metadata"]["labels"].Members()) {
    if (present["metadata"]["labels"][key] != value) return false;
  }
  return api::Annotation(present, kBookingsAnnotation) ==
             api::Annotation(wanted, kBookingsAnnotation) &&
         api::OwnerOf(present, api::kPlacement)["uid"] ==
             api::OwnerOf(wanted, api::kPlacement)["uid"];
}

Status DeleteOwned(kube::Client& client, const Pages& pages) {
  for (const auto& [name, page] : pages) {
    if (!api::OwnerOf(*page, api::kPlacement).IsNull())
      BERTH_TRY(client.Delete(api::kPlacementDecision, *page));
  }
  return {};
}

// Takes one Placement's pages from what they are to what they should be.
class Rewrite {
 public:
  Rewrite(kube::Client& client, const Json& placement, const engine::Award& award, Pages present)
      : client_(client), placement_(placement), award_(award), present_(std::move(present)) {}

  Json NewPage(size_t number, StringMap labels, std::span<const std::string> clusters) const {
    Json page = api::NewObject(api::kPlacementDecision, api::Namespace(placement_),
                               fmt::format("{}{}{}", api::Name(placement_), kPageInfix, number));
    labels[api::kPlacementLabel] = api::Name(placement_);
    page.At("metadata").At("labels") = labels;
    page.At("metadata").At("ownerReferences") = api::OwnedBy(api::kPlacement, placement_);
    Json& chosen = page.At("status").At("decisions") = Json::Array();
    Json booked;
    for (const std::string& name : clusters) {
      chosen.Push(
          {{"clusterName", name}, {"reason", ""}, {"score", award_.decision.scores.at(name)}});
      if (const auto booking = award_.bookings.find(name); booking != award_.bookings.end())
        booked.At(name) = api::EncodeBooking(booking->second);
    }
    if (!booked.IsNull()) {
      page.At("metadata").At("annotations").At(kBookingsAnnotation) =
          Json{{"workload", award_.digest}, {"clusters", booked}}.Dump();
    }
    return page;
  }

  Status To(const std::vector<Json>& wanted) {
    const bool several = wanted.size() > 1 || present_.size() > 1;
    const auto is_stored = std::bind_front(&Rewrite::IsStored, this);
    // One page is about to rely on what another holds, which the cache may not know yet.
    if (several && !std::ranges::all_of(wanted, is_stored)) BERTH_TRY(Reread());

    std::vector<const Json*> due;
    for (const Json& page : wanted) {
      if (!IsStored(page)) due.push_back(&page);
    }
    for (size_t spare = wanted.size() + 1; !due.empty();) {
      const std::map<std::string, int> copies = several ? CountCopies() : decltype(copies)();
      auto next = std::ranges::find_if(
          due, [&](const Json* page) { return Endangered(*page, copies).empty(); });
      if (next == due.end()) {
        // The pages wait for one another, so a spare one shelters the clusters of the first.
        next = due.begin();
        const StringMap labels = (*present_.at(api::Name(**next)))["metadata"]["labels"].Map();
        while (present_.contains(api::Name(NewPage(spare, {}, {})))) ++spare;
        BERTH_TRY(Write(NewPage(spare, labels, Endangered(**next, copies))));
      }
      BERTH_TRY(Write(**next));
      due.erase(next);
    }
    for (const Json& page : wanted) present_.erase(api::Name(page));
    return DeleteOwned(client_, present_);
  }

 private:
  bool IsStored(const Json& page) const {
    const auto found = present_.find(api::Name(page));
    return found != present_.end() && HasMetadataOf(*found->second, page) &&
           (*found->second)["status"]["decisions"] == page["status"]["decisions"];
  }

  Status Reread() {
    present_.clear();
    const kube::Subscription own{api::kPlacementDecision, api::Namespace(placement_), "",
                                 fmt::format("{}={}", api::kPlacementLabel, api::Name(placement_))};
    return kube::List(client_, own, {},
                      [this](Json page) {
                        const std::string name = api::Name(page);
                        if (name.starts_with(api::Name(placement_) + kPageInfix))
                          present_[name] = std::make_shared<const Json>(std::move(page));
                      })
        .status();
  }

  // On how many pages each selected cluster stands.
  std::map<std::string, int> CountCopies() const {
    std::map<std::string, int> copies;
    for (const auto& [name, page] : present_) {
      for (const std::string& cluster : ClustersOn(*page))
        copies[cluster] += award_.decision.scores.contains(cluster);
    }
    return copies;
  }

  // The selected clusters that writing this page would leave on none.
  std::vector<std::string> Endangered(const Json& page,
                                      const std::map<std::string, int>& copies) const {
    const auto found = present_.find(api::Name(page));
    if (found == present_.end() || copies.empty()) return {};
    std::vector<std::string> clusters = ClustersOn(*found->second);
    const std::vector<std::string> staying = ClustersOn(page);
    std::erase_if(clusters, [&](const std::string& cluster) {
      return copies.at(cluster) != 1 || std::ranges::count(staying, cluster) > 0;
    });
    return clusters;
  }

  // The bookings go first, so that no reader sees a cluster whose room a restart would forget.
  Status Write(const Json& page) {
    const api::Kind& kind = api::kPlacementDecision;
    ObjectPointer& stored = present_[api::Name(page)];
    Json head = page;
    head.Erase("status");
    Result<Json> written = stored ? *stored : client_.Create(kind, head);
    if (written.ok() && !HasMetadataOf(*written, page)) {
      head.At("metadata").At("annotations").At(kBookingsAnnotation);  // Null removes it.
      written = client_.PatchUnchanged(kind, *written, head);
    }
    if (written.ok() && (*written)["status"]["decisions"] != page["status"]["decisions"])
      written = client_.PatchUnchanged(kind, *written, {{"status", page["status"]}}, "status");
    BERTH_TRY(written.status());
    stored = std::make_shared<const Json>(*std::move(written));
    return {};
  }

  kube::Client& client_;
  const Json& placement_;
  const engine::Award& award_;
  Pages present_;
};

}  // namespace

std::string PlacementKeyOf(const Json& page) {
  return api::Namespace(page) + "/" + api::Label(page, api::kPlacementLabel);
}

std::set<std::string> StoredSelection(const Cache& decisions, const std::string& placement_key) {
  std::set<std::string> clusters;
  for (const auto& [name, page] : PagesOf(decisions, placement_key)) {
    for (std::string& cluster : ClustersOn(*page)) clusters.insert(std::move(cluster));
  }
  return clusters;
}

engine::Award StoredAward(const Cache& decisions, const Json& placement,
                          const std::string& digest) {
  engine::Award award;
  for (const auto& [name, page] : PagesOf(decisions, api::Key(placement))) {
    if (api::OwnerOf(*page, api::kPlacement)["uid"].Text() != api::Uid(placement)) continue;
    for (const Json& chosen : (*page)["status"]["decisions"].Items()) {
      const std::string& cluster = chosen["clusterName"].Text();
      award.bookings.try_emplace(cluster);
      if (const auto score = chosen["score"].Integer()) award.decision.scores[cluster] = *score;
    }
    const Json booked = Json::Parse(api::Annotation(*page, kBookingsAnnotation)).value_or(Json());
    if (booked["workload"].Text() != digest) continue;
    for (const auto& [cluster, booking] : booked["clusters"].Members())
      award.bookings[cluster] = api::DecodeBooking(booking);
  }
  return award;
}

Result<Json> WritePages(kube::Client& client, const Cache& decisions, const Json& placement,
                        const engine::Placement& spec, const engine::Award& award) {
  Rewrite rewrite(client, placement, award, PagesOf(decisions, api::Key(placement)));
  Json summary = Json::Array();
  std::vector<Json> pages;
  for (const engine::DecisionGroup& group : award.decision.Groups(spec)) {
    const size_t index = summary.Items().size();
    const StringMap labels{
        {"cluster.open-cluster-management.io/decision-group-name", group.name},
        {"cluster.open-cluster-management.io/decision-group-index", std::to_string(index)}};
    std::vector<std::string> names;
    std::span<const std::string> rest = group.clusters;
    do {
      const size_t size = std::min(rest.size(), kPageSize);
      pages.push_back(rewrite.NewPage(pages.size() + 1, labels, rest.first(size)));
      names.push_back(api::Name(pages.back()));
      rest = rest.subspan(size);
    } while (!rest.empty());
    summary.Push({{"decisionGroupIndex", index},
                  {"decisionGroupName", group.name},
                  {"decisions", names},
                  {"clusterCount", group.clusters.size()}});
  }
  BERTH_TRY(rewrite.To(pages));
  return summary;
}

Status DeletePages(kube::Client& client, const Cache& decisions, const std::string& placement_key) {
  return DeleteOwned(client, PagesOf(decisions, placement_key));
}

}  // namespace berth::hub
