#include "hub/placement/dispatch.h"

#include "api/placement.h"

namespace berth::hub {
namespace {

// What decides whether a workload may go there.
std::optional<engine::Cluster> Outline(const ObjectPointer& object) {
  if (!object || api::IsDeleting(*object)) return std::nullopt;
  engine::Cluster cluster = api::DecodeCluster(*object);
  cluster.allocatable.clear();
  return cluster;
}

}  // namespace

Dispatch::Dispatch(kube::Client& client, Caches& caches, FleetView& view)
    : Controller("dispatch", 1, client, caches), view_(view) {
  caches.clusters.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    if (Outline(before) == Outline(after)) return;
    Note([&](News& news) { news.clusters.insert(api::Name(after ? *after : *before)); });
  });
  for (Cache* cache : {&caches.sets, &caches.bindings}) {
    OnSpecChange(*cache, [this](const Json& object) {
      Note([&](News& news) { news.namespaces.insert(api::Namespace(object)); });
    });
  }
}

void Dispatch::Note(const std::function<void(News&)>& add) {
  const std::lock_guard lock(news_mutex_);
  add(news_);
  Wake();
}

void Dispatch::Refile(const api::Kind& kind, const std::string& key) {
  Note([&](News& news) { news.objects.emplace(kind.name, key); });
}

std::optional<engine::Award> Dispatch::AwardOf(const api::Kind& kind, const std::string& key,
                                               const std::string& digest) {
  const std::lock_guard lock(mutex_);
  const engine::Award* award = dispatcher_.AwardOf(IdOf(kind, key));
  return award && award->digest == digest ? std::optional(*award) : std::nullopt;
}

kube::Outcome Dispatch::Reconcile(const std::string& /*key*/) {
  std::unique_lock news_lock(news_mutex_);
  const News news = std::exchange(news_, {});
  news_lock.unlock();
  std::map<std::string, Result<std::optional<Filing>>> filings;
  for (const auto& [kind, key] : news.objects)
    filings[IdOf({.name = kind}, key)] = sources_.at(kind).load(key);

  const std::lock_guard lock(mutex_);
  for (const std::string& cluster : news.clusters) dispatcher_.ClusterChanged(cluster);
  for (const std::string& ns : news.namespaces) dispatcher_.SetsChanged(ns);
  for (auto& [id, filing] : filings) {
    if (!filing.ok()) {
      dispatcher_.Freeze(id);
    } else if (*filing) {
      dispatcher_.Enter(id, std::move((*filing)->application), (*filing)->stored);
    } else {
      dispatcher_.Remove(id);
    }
  }
  const auto decide = [this](const std::string& ns,
                             const engine::ClusterRequest& request) -> Result<engine::Decision> {
    engine::Decision decision;
    BERTH_TRY(view_.Read(ns, request.placement, [&](const auto& clusters, const auto& sets) {
      decision = engine::Decide(clusters, sets, request);
    }));
    return decision;
  };
  const engine::Dispatcher::Passed passed = dispatcher_.Pass(decide, Now());
  for (const std::string& id : passed.changed) {
    const size_t space = id.find(' ');
    sources_.at(id.substr(0, space)).on_award(id.substr(space + 1));
  }
  if (passed.next == Time::max()) return kube::Finished();
  return kube::Next{passed.next - Now()};
}

}  // namespace berth::hub
