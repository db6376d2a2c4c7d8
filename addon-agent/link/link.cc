#include "addon-agent/link/link.h"

#include "addon-agent/link/work_sync.h"
#include "kube/persist.h"

namespace berth::addon_agent {
namespace {

Result<Duration> SendHeartbeat(kube::Client& client, const HubClient& hub) {
  v1::Health health;
  health.set_problem(Message(client.Send({.path = "/livez", .timeout = 5s}).status()));
  BERTH_ASSIGN(const v1::HeartbeatReply reply, hub.Heartbeat(health));
  return std::chrono::milliseconds(std::clamp<int64_t>(reply.next_in_milliseconds(), 100, 60'000));
}

void KeepBeating(kube::Client& client, const Membership& membership, prometheus::Gauge& connected,
                 const std::stop_token& stop) {
  int failures = 0;
  Result<Duration> next;
  do {
    next = SendHeartbeat(client, *membership.Hub());
    failures = next.ok() ? 0 : failures + 1;
    connected.Set(next.ok() ? 1 : 0);
    if (failures > 1) log::Warn("heartbeat: {}", Message(next.status()));
  } while (Sleep(stop, next.value_or(Backoff(failures, 100ms, 5s))));
}

}  // namespace

Status RunLink(kube::Client& client, const LinkOptions& options, Monitor& monitor,
               const std::stop_token& stop) {
  Membership membership(client, options, stop);
  BERTH_TRY(kube::Persist("joining", stop, [&] { return membership.Establish(); }));
  Ledger ledger(client, membership.Id());
  BERTH_TRY(kube::Persist("reading the ledger", stop, [&] { return ledger.Load(stop); }));

  WorkSync works(client, ledger, membership);
  auto& connected =
      monitor.Gauges("berth_link_connected", "1 if the last heartbeat arrived.").Add({});
  const std::jthread receiving([&] { works.Receive(stop); });
  const std::jthread beating([&] { KeepBeating(client, membership, connected, stop); });
  monitor.ready = true;

  Result<Duration> next;
  int failures = 0;
  do {
    next = membership.Maintain();
    failures = next.ok() ? 0 : failures + 1;
    if (!next.ok()) log::Warn("{}", Message(next.status()));
  } while (Sleep(stop, next.value_or(Backoff(failures, 200ms, 30s))));
  return {};
}

}  // namespace berth::addon_agent
