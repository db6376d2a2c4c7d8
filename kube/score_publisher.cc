#include "kube/score_publisher.h"

#include <algorithm>

#include "api/object.h"
#include "api/score.h"

namespace berth::kube {
namespace {

constexpr auto kValidity = 5min;
// The least time between two writes of one cluster's scores.
constexpr Duration kScoreGap = 50ms;
// Amounts alone only break ties, so they wait longer the more clusters are being written.
constexpr Duration kAmountGapPerCluster = 10ms;
constexpr Duration kLongestAmountGap = 1s;

bool SameValues(const engine::ScoreReport& a, const engine::ScoreReport& b) {
  return std::ranges::equal(a.scores, b.scores, [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.value == other.second.value;
  });
}

template <class Entries>
Duration AmountGap(const Entries& entries) {
  // An agent that writes its own score cannot tell how busy the hub is.
  if (entries.size() == 1) return kLongestAmountGap;
  const auto lately = Stopwatch::now() - kLongestAmountGap;
  const auto busy = std::ranges::count_if(
      entries, [&](const auto& entry) { return entry.second.written_at > lately; });
  return std::clamp<Duration>(busy * kAmountGapPerCluster, kScoreGap, kLongestAmountGap);
}

}  // namespace

void ScorePublisher::Publish(const std::string& cluster, engine::ScoreReport report) {
  report.valid_until = Now() + kValidity;
  const std::lock_guard lock(mutex_);
  entries_[cluster].wanted = std::move(report);
  queue_.Add(cluster);
}

void ScorePublisher::Forget(const std::string& cluster) {
  const std::lock_guard lock(mutex_);
  entries_.erase(cluster);
}

Outcome ScorePublisher::Reconcile(const std::string& cluster) {
  std::unique_lock lock(mutex_);
  if (!entries_.contains(cluster)) return Finished();
  const Entry entry = entries_[cluster];
  const Duration amount_gap = AmountGap(entries_);
  lock.unlock();

  const engine::ScoreReport present = api::DecodeScoreReport(entry.written);
  if (present.scores == entry.wanted.scores &&
      present.valid_until > entry.wanted.valid_until - kValidity / 2) {
    return Finished();
  }
  const Duration gap = SameValues(present, entry.wanted) ? amount_gap : kScoreGap;
  const auto wait = std::chrono::ceil<Duration>(entry.written_at + gap - Stopwatch::now());
  if (wait > 0s) return Next{wait};

  const Result<Json> written = Write(cluster, entry);
  lock.lock();
  if (const auto found = entries_.find(cluster); found != entries_.end()) {
    found->second.written = written.value_or(Json());
    found->second.written_at = Stopwatch::now();
  }
  return Finished(written.status());
}

Result<Json> ScorePublisher::Write(const std::string& cluster, const Entry& entry) {
  const api::Kind& kind = api::kAddOnPlacementScore;
  Json object = entry.written;
  if (object.IsNull()) {
    // An empty patch reads it. Under OCM, the right to get would cover every cluster's score.
    Result<Json> read = hub_.MergePatch({kind, cluster, api::kResourceUsageScore}, Json::Object());
    BERTH_TRY(IgnoreNotFound(read.status()));
    object = std::move(read).value_or(Json());
  }
  if (object.IsNull()) {
    BERTH_ASSIGN(object,
                 hub_.Create(kind, api::NewObject(kind, cluster, api::kResourceUsageScore)));
  }
  return hub_.PatchUnchanged(
      kind, object, {{"status", api::EncodeScoreReport(object, entry.wanted, Now())}}, "status");
}

}  // namespace berth::kube
