#include "kube/leader_election.h"

#include <unistd.h>

#include <array>

#include "api/object.h"
#include "base/crypto.h"
#include "base/log.h"

namespace berth::kube {
namespace {

// A leader gives up at most deadline + period + two timeouts after its last renewal, which must be
// less than the duration.
constexpr auto kLeaseDuration = 15s;
constexpr auto kRenewDeadline = 8s;
constexpr auto kRenewPeriod = 2s;
constexpr auto kCallTimeout = 2s;
constexpr auto kPollPeriod = 1s;

std::string NewIdentity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{}", host.data(), RandomHex(8));
}

}  // namespace

LeaderElection::LeaderElection(const Config& config, std::string lease_name)
    : client_(config),
      ref_{api::kLease, api::kSystemNamespace, std::move(lease_name)},
      identity_(NewIdentity()) {}

LeaderElection::~LeaderElection() {
  if (!renewer_.joinable()) return;
  renewer_.request_stop();
  renewer_.join();
  Result<Json> lease = client_.Call({.path = ref_.Path(), .timeout = kCallTimeout});
  if (!lease.ok() || (*lease)["spec"]["holderIdentity"].Text() != identity_) return;
  lease->At("spec").At("holderIdentity") = "";
  Write(*lease, {}).IgnoreError();  // It expires by itself otherwise.
}

bool LeaderElection::Acquire(const std::stop_token& stop, std::function<void()> on_lost) {
  std::string reported;
  while (true) {
    const Result<bool> held = TryToHold(stop);
    if (held.value_or(false)) break;
    const std::string why =
        held.ok() ? "held by " + seen_["holderIdentity"].Text() : Message(held.status());
    if (std::exchange(reported, why) != why) {
      log::Info("waiting for Lease {}/{}: {}", ref_.ns, ref_.name, why);
    }
    if (!Sleep(stop, kPollPeriod)) return false;
  }
  log::Info("leading as {}", identity_);
  renewer_ = std::jthread([this, on_lost = std::move(on_lost)](const std::stop_token& done) {
    if (KeepRenewing(done)) on_lost();
  });
  return true;
}

bool LeaderElection::KeepRenewing(const std::stop_token& stop) {
  while (Sleep(stop, kRenewPeriod)) {
    if (Stopwatch::now() - renewed_at_ > kRenewDeadline) return true;
    const Result<bool> held = TryToHold(stop);
    if (held.ok() && !*held) return true;
    if (!held.ok() && !stop.stop_requested()) {
      log::Warn("renewing Lease {}: {}", ref_.name, Message(held.status()));
    }
  }
  return false;
}

Result<bool> LeaderElection::TryToHold(const std::stop_token& stop) {
  const auto began = Stopwatch::now();
  const Result<Json> found =
      client_.Call({.path = ref_.Path(), .timeout = kCallTimeout, .stop = stop});
  BERTH_TRY(IgnoreNotFound(found.status()));
  Json lease = found.value_or(api::NewObject(api::kLease, ref_.ns, ref_.name));
  Json& spec = lease.At("spec");
  if (spec != seen_) {
    seen_ = spec;
    seen_at_ = Stopwatch::now();
  }
  const std::string now = FormatMicroTime(Now());
  if (const std::string holder = spec["holderIdentity"].Text(); holder != identity_) {
    const std::chrono::seconds duration(spec["leaseDurationSeconds"].Integer().value_or(0));
    if (!holder.empty() && Stopwatch::now() < seen_at_ + duration) return false;
    spec.At("holderIdentity") = identity_;
    spec.At("acquireTime") = now;
    spec.At("leaseTransitions") = spec["leaseTransitions"].Integer().value_or(-1) + 1;
  }
  spec.At("leaseDurationSeconds") = kLeaseDuration / 1s;
  spec.At("renewTime") = now;
  BERTH_TRY(Write(lease, stop));
  renewed_at_ = began;
  return true;
}

Status LeaderElection::Write(const Json& lease, const std::stop_token& stop) {
  const bool exists = !api::Uid(lease).empty();
  return client_
      .Send({.method = exists ? "PUT" : "POST",
             .path = exists ? ref_.Path() : Ref{ref_.kind, ref_.ns}.Path(),
             .body = lease.Dump(),
             .timeout = kCallTimeout,
             .stop = stop})
      .status();
}

}  // namespace berth::kube
