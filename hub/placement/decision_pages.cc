#include "hub/placement/decision_pages.h"

#include <span>

#include "api/ocm_names.h"

namespace berth::hub {
namespace {

constexpr size_t kPageSize = 100;
constexpr const char* kPageInfix = "-decision-";

std::vector<ObjectPointer> PagesOf(const Cache& decisions, const std::string& placement_key) {
  std::vector<ObjectPointer> pages = decisions.List(placement_key + kPageInfix);
  std::erase_if(pages,
                [&](const ObjectPointer& page) { return PlacementKeyOf(*page) != placement_key; });
  return pages;
}

Json NewPage(const Json& placement, size_t number, size_t group_index, const std::string& group) {
  Json page = api::NewObject(api::kPlacementDecision, api::Namespace(placement),
                             fmt::format("{}{}{}", api::Name(placement), kPageInfix, number));
  page.At("metadata").At("ownerReferences") = api::OwnedBy(api::kPlacement, placement);
  page.At("metadata").At("labels") = {
      {api::kPlacementLabel, api::Name(placement)},
      {"cluster.open-cluster-management.io/decision-group-name", group},
      {"cluster.open-cluster-management.io/decision-group-index", std::to_string(group_index)}};
  return page;
}

bool HasMetadataOf(const Json& present, const Json& wanted) {
  for (const auto& [key, value] : wanted["metadata"]["labels"].Members()) {
    if (present["metadata"]["labels"][key] != value) return false;
  }
  return api::OwnerOf(present, api::kPlacement)["uid"] ==
         api::OwnerOf(wanted, api::kPlacement)["uid"];
}

Status WritePage(kube::Client& client, const Cache& decisions, const Json& wanted,
                 std::span<const std::string> clusters) {
  const api::Kind& kind = api::kPlacementDecision;
  Json chosen = Json::Array();
  for (const std::string& name : clusters) chosen.Push({{"clusterName", name}, {"reason", ""}});
  const Json status{{"decisions", chosen}};

  const ObjectPointer cached = decisions.Get(api::Key(wanted));
  if (cached && HasMetadataOf(*cached, wanted)) return client.PatchStatus(kind, *cached, status);
  BERTH_ASSIGN(const Json written,
               cached ? client.PatchUnchanged(kind, *cached, wanted) : client.Create(kind, wanted));
  return client.PatchStatus(kind, written, status);
}

}  // namespace

std::string PlacementKeyOf(const Json& page) {
  return api::Namespace(page) + "/" + api::Label(page, api::kPlacementLabel);
}

std::set<std::string> StoredSelection(const Cache& decisions, const std::string& placement_key) {
  std::set<std::string> clusters;
  for (const ObjectPointer& page : PagesOf(decisions, placement_key)) {
    for (const Json& chosen : (*page)["status"]["decisions"].Items()) {
      clusters.insert(chosen["clusterName"].Text());
    }
  }
  return clusters;
}

Result<Json> WritePages(kube::Client& client, const Cache& decisions, const Json& placement,
                        const std::vector<engine::DecisionGroup>& groups) {
  Json summary = Json::Array();
  std::set<std::string> written;
  for (const engine::DecisionGroup& group : groups) {
    const size_t index = summary.Items().size();
    std::vector<std::string> names;
    std::span<const std::string> rest = group.clusters;
    do {
      const size_t size = std::min(rest.size(), kPageSize);
      const Json page = NewPage(placement, written.size() + 1, index, group.name);
      BERTH_TRY(WritePage(client, decisions, page, rest.first(size)));
      rest = rest.subspan(size);
      names.push_back(api::Name(page));
      written.insert(api::Name(page));
    } while (!rest.empty());
    summary.Push({{"decisionGroupIndex", index},
                  {"decisionGroupName", group.name},
                  {"decisions", names},
                  {"clusterCount", group.clusters.size()}});
  }
  BERTH_TRY(DeletePages(client, decisions, api::Key(placement), written));
  return summary;
}

Status DeletePages(kube::Client& client, const Cache& decisions, const std::string& placement_key,
                   const std::set<std::string>& kept) {
  for (const ObjectPointer& page : PagesOf(decisions, placement_key)) {
    if (kept.contains(api::Name(*page)) || api::OwnerOf(*page, api::kPlacement).IsNull()) continue;
    BERTH_TRY(client.Delete(api::kPlacementDecision, *page));
  }
  return {};
}

}  // namespace berth::hub
