#include "addon-agent/agent/destination.h"

#include "addon-agent/hub_client.h"
#include "api/inventory.h"
#include "api/object.h"
#include "kube/score_publisher.h"

namespace berth::addon_agent {
namespace {

class BerthHub : public Destination {
 public:
  BerthHub(kube::Client& local, std::string cluster, std::string address, std::stop_token stop)
      : local_(local),
        cluster_(std::move(cluster)),
        address_(std::move(address)),
        stop_(std::move(stop)) {}

  Status Send(const v1::InventoryUpdate& update) override {
    // Each run follows a start or a failure, which a renewed certificate may mend.
    if (update.sequence() == 0) BERTH_TRY(LoadCredentials());
    return hub_->ReportInventory(update);
  }

 private:
  Status LoadCredentials() {
    BERTH_ASSIGN(const Json secret,
                 Within("the link's credentials for the agent",
                        local_.Get({api::kSecret, api::kSystemNamespace, kAgentSecret})));
    HubAccess access{address_.empty() ? api::SecretValue(secret, "hub") : address_,
                     api::SecretValue(secret, "ca.crt"),
                     {api::SecretValue(secret, "tls.crt"), api::SecretValue(secret, "tls.key")}};
    if (hub_ && access == access_) return {};
    BERTH_ASSIGN(const pki::CertificateFacts facts,
                 Within("Secret " + api::Key(secret), pki::Inspect(access.own.certificate)));
    if (facts.subject.common_name != cluster_) {
      return Invalid("the link joined as {}, not {}", facts.subject.common_name, cluster_);
    }
    hub_ = std::make_unique<HubClient>(access, stop_);
    access_ = std::move(access);
    return {};
  }

  kube::Client& local_;
  const std::string cluster_;
  const std::string address_;
  const std::stop_token stop_;
  HubAccess access_;
  std::unique_ptr<HubClient> hub_;
};

class ScoreObject : public Destination {
 public:
  ScoreObject(const kube::Config& hub, std::string cluster)
      : hub_(hub), cluster_(std::move(cluster)) {}
  ~ScoreObject() override { hub_.Close(); }

  Status Send(const v1::InventoryUpdate& update) override {
    BERTH_TRY(inventory_.Apply(update, Now()));
    if (!update.partial()) publisher_.Publish(cluster_, inventory_.Scores());
    return {};
  }

 private:
  kube::Client hub_;
  const std::string cluster_;
  api::Inventory inventory_;
  kube::ScorePublisher publisher_{hub_};
};

}  // namespace

std::unique_ptr<Destination> ToBerthHub(kube::Client& local, std::string cluster,
                                        std::string address, std::stop_token stop) {
  return std::make_unique<BerthHub>(local, std::move(cluster), std::move(address), std::move(stop));
}

std::unique_ptr<Destination> ToScoreObject(const kube::Config& hub, std::string cluster) {
  return std::make_unique<ScoreObject>(hub, std::move(cluster));
}

}  // namespace berth::addon_agent
