#include "addon-agent/link/work_sync.h"

#include "base/log.h"

namespace berth::addon_agent {
namespace {

constexpr auto kRemovalPoll = 500ms;

Status FirstProblem(const v1::WorkReport& report) {
  for (const v1::ManifestReport& manifest : report.manifests()) {
    if (manifest.problem().empty()) continue;
    return Invalid("{} {}: {}", manifest.kind(), manifest.name(), manifest.problem());
  }
  return report.problem().empty() ? Status() : Invalid("{}", report.problem());
}

}  // namespace

WorkSync::WorkSync(kube::Client& client, Ledger& ledger, const Membership& membership)
    : membership_(membership),
      credentials_(client, membership),
      remover_(client, ledger),
      applier_(client, ledger, remover_, [this](const std::string& name) { queue_.Add(name); }) {
  for (const std::string& name : ledger.Works()) works_[name] = nullptr;
}

void WorkSync::Receive(const std::stop_token& stop) {
  int failures = 0;
  do {
    std::optional<std::set<std::string>> snapshot(std::in_place);
    const Status ended =
        membership_.Hub()->WatchWorks([&](const v1::WorkEvent& event) { Accept(event, snapshot); });
    failures = snapshot ? failures + 1 : 1;
    // The first failure is routine: right after a join, the hub may not know the cluster yet.
    if (failures > 1 && !stop.stop_requested()) log::Warn("receiving works: {}", Message(ended));
  } while (Sleep(stop, Backoff(failures, 100ms, 5s)));
}

// `snapshot` gathers the names that a new stream begins with, and is reset once they are complete.
void WorkSync::Accept(const v1::WorkEvent& event, std::optional<std::set<std::string>>& snapshot) {
  const std::lock_guard lock(mutex_);
  if (event.has_work()) {
    const std::string& name = event.work().name();
    if (snapshot) snapshot->insert(name);
    works_[name] = std::make_shared<const v1::Work>(event.work());
    reported_.erase(name);
    queue_.Add(name);
  } else if (event.has_registrations()) {
    credentials_.Expect(event.registrations());
  } else if (event.has_gone()) {
    works_.erase(event.gone());
    queue_.Add(event.gone());
  } else if (event.has_complete() && snapshot) {
    std::erase_if(works_, [&](const auto& entry) {
      if (snapshot->contains(entry.first)) return false;
      queue_.Add(entry.first);
      return true;
    });
    snapshot.reset();
  }
}

kube::Outcome WorkSync::Reconcile(const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto found = works_.find(name);
  if (found == works_.end()) {
    reported_.erase(name);
    lock.unlock();
    return Remove(name, nullptr);
  }
  const std::shared_ptr<const v1::Work> work = found->second;
  lock.unlock();

  if (!work || work->on_hold()) return kube::Finished();
  if (work->deleting()) return Remove(name, work.get());
  const Applier::Pass pass = applier_.Apply(*work);
  // It is due even while something else of the work keeps failing.
  queue_.AddAfter(name, pass.revisit);
  BERTH_TRY(Report(*work, pass.report));
  return kube::Finished(FirstProblem(pass.report));
}

// `work` is null if the hub no longer has it.
kube::Outcome WorkSync::Remove(const std::string& name, const v1::Work* work) {
  applier_.Forget(name);
  BERTH_ASSIGN(const Json spec, work == nullptr ? Json() : Json::Parse(work->spec_json()));
  BERTH_ASSIGN(const std::string remaining, remover_.RemoveWork(name, spec));
  if (work != nullptr) {
    v1::WorkReport report;
    report.set_removed(remaining.empty());
    report.set_remaining(remaining);
    BERTH_TRY(Report(*work, report));
  }
  return remaining.empty() ? kube::Next{} : kube::Next{kRemovalPoll};
}

Status WorkSync::Report(const v1::Work& work, v1::WorkReport report) {
  report.set_name(work.name());
  report.set_uid(work.uid());
  report.set_generation(work.generation());
  std::string bytes = report.SerializeAsString();
  std::unique_lock lock(mutex_);
  if (reported_[work.name()] == bytes) return {};
  lock.unlock();
  BERTH_TRY(membership_.Hub()->ReportWork(report));
  lock.lock();
  reported_[work.name()] = std::move(bytes);
  return {};
}

}  // namespace berth::addon_agent
