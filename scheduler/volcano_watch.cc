#include "scheduler/volcano_watch.h"

#include "engine/batch/volcano_account.h"
#include "scheduler/in_parallel.h"

namespace berth::scheduler {
namespace {

// Rights are granted and withdrawn without any change to the pod.
constexpr auto kVerdictTrustedFor = 30s;

Result<bool> MayUpdateEveryGroup(kube::Client& client, const std::string& account) {
  const auto [ns, name] = api::SplitKey(account);
  Json review = api::NewObject(api::kSubjectAccessReview, "", "");
  review.At("spec") = {
      {"user", fmt::format("system:serviceaccount:{}:{}", ns, name)},
      {"groups", Json::Array({"system:serviceaccounts:" + ns})},
      {"resourceAttributes",
       {{"verb", "update"}, {"group", api::kPodGroup.group}, {"resource", api::kPodGroup.plural}}}};
  BERTH_ASSIGN(const Json answer, client.Create(api::kSubjectAccessReview, review));
  return answer["status"]["allowed"].IsTrue();
}

}  // namespace

VolcanoWatch::VolcanoWatch(kube::Client& client, PodCache& pods, kube::EventFeed& events,
                           engine::ClusterState& state)
    : client_(client), events_(events), state_(state) {
  pods.OnChange([this](const PodCache::Pointer& before, const PodCache::Pointer& after) {
    Count(after, 1);
    Count(before, -1);
  });
}

void VolcanoWatch::Count(const PodCache::Pointer& record, int sign) {
  if (!record || !record->volcano_account) return;
  const std::string& account = *record->volcano_account;
  const std::lock_guard lock(mutex_);
  const int count = claimants_[account] += sign;
  if (count == 0) claimants_.erase(account);
  if (count == 0 || count == sign) queue_.Add(account);
}

void VolcanoWatch::Start() {
  std::vector<std::string> accounts;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& entry : claimants_) accounts.push_back(entry.first);
  }
  InParallel(accounts.size(), [&](size_t i) {
    // Until the server answers, it is safer to write nothing than to write over Volcano.
    if (!Judge(accounts[i]).ok()) Tell(accounts[i], true);
    return Status();
  }).IgnoreError();
  workers_.emplace("checking whether Volcano runs as", 1, queue_,
                   [this](const std::string& account) { return Judge(account); });
}

kube::Outcome VolcanoWatch::Judge(const std::string& account) {
  std::unique_lock lock(mutex_);
  const bool claimed = claimants_.contains(account);
  lock.unlock();
  if (!claimed) {
    Tell(account, false);
    return kube::Finished();
  }
  BERTH_ASSIGN(const bool allowed, MayUpdateEveryGroup(client_, account));
  Tell(account, allowed);
  return kube::Next{kVerdictTrustedFor};
}

void VolcanoWatch::Tell(const std::string& account, bool is_volcano) {
  events_.Post([&state = state_, account, is_volcano] {
    state.Set(account, is_volcano ? std::make_shared<const engine::VolcanoAccount>() : nullptr);
  });
}

}  // namespace berth::scheduler
