#include "addon-agent/link/link.h"

#include "addon-agent/link/cluster_facts.h"
#include "addon-agent/link/work_sync.h"
#include "base/mailbox.h"
#include "kube/persist.h"

namespace berth::addon_agent {
namespace {

// Changes to the cluster bring a heartbeat forward, to no less than this after the last.
constexpr Duration kShortestGap = 500ms;

Result<Duration> SendHeartbeat(kube::Client& client, const HubClient& hub,
                               const ClusterFacts& facts) {
  v1::Health health;
  health.set_problem(Message(client.Send({.path = "/livez", .timeout = 5s}).status()));
  if (auto known = health.problem().empty() ? facts.Read() : std::nullopt)
    *health.mutable_facts() = *std::move(known);
  BERTH_ASSIGN(const v1::HeartbeatReply reply, hub.Heartbeat(health));
  const std::chrono::milliseconds next(
      std::clamp<int64_t>(reply.next_in_milliseconds(), 100, 60'000));
  return health.has_facts() ? next : std::min<Duration>(next, 1s);
}

void KeepBeating(kube::Client& client, const Membership& membership, prometheus::Gauge& connected,
                 const std::stop_token& stop) {
  Mailbox<bool> changes;
  const ClusterFacts facts(client, [&] { changes.Post(true); });
  int failures = 0;
  while (!stop.stop_requested()) {
    const Result<Duration> next = SendHeartbeat(client, *membership.Hub(), facts);
    failures = next.ok() ? 0 : failures + 1;
    connected.Set(next.ok() ? 1 : 0);
    if (failures > 1) log::Warn("heartbeat: {}", Message(next.status()));
    const Duration wait = next.value_or(Backoff(failures, 100ms, 5s));
    const Duration least = next.ok() ? std::min(wait, kShortestGap) : wait;
    Sleep(stop, least);
    changes.Take(stop, wait - least);
  }
}

void KeepCertificates(Membership& membership, Monitor& monitor, const std::stop_token& stop) {
  monitor.ready = true;
  Result<Duration> next;
  int failures = 0;
  do {
    next = membership.Maintain();
    failures = next.ok() ? 0 : failures + 1;
    if (!next.ok()) log::Warn("{}", Message(next.status()));
  } while (Sleep(stop, next.value_or(Backoff(failures, 200ms, 30s))));
}

}  // namespace

Status RunLink(kube::Client& client, const LinkOptions& options, Monitor& monitor,
               const std::stop_token& stop) {
  Membership membership(client, options, stop);
  BERTH_TRY(kube::Persist("joining", stop, [&] { return membership.Establish(); }));
  if (options.identity_only) {
    KeepCertificates(membership, monitor, stop);
    return {};
  }
  Ledger ledger(client, membership.Id());
  BERTH_TRY(kube::Persist("reading the ledger", stop, [&] { return ledger.Load(stop); }));

  WorkSync works(client, ledger, membership);
  auto& connected =
      monitor.Gauges("berth_link_connected", "1 if the last heartbeat arrived.").Add({});
  const std::jthread receiving([&] { works.Receive(stop); });
  const std::jthread beating([&] { KeepBeating(client, membership, connected, stop); });
  KeepCertificates(membership, monitor, stop);
  return {};
}

}  // namespace berth::addon_agent
