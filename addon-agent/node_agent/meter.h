#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "addon-agent/node_agent/host.h"
#include "addon-agent/node_agent/nvml.h"
#include "addon-agent/node_agent/series.h"

namespace berth::addon_agent {

// What the node agent keeps of a pod.
struct LocalPod {
  static LocalPod Decode(const Json& object);

  std::string ns;
  std::string name;
  std::string cgroup_uid;
  api::PodClass classes;
  bool running = false;
  bool is_koordlet = false;
};
using LocalPods = std::vector<std::shared_ptr<const LocalPod>>;

// Samples a node, its pods, its host applications and its cards, and sums the samples up.
class Meter {
 public:
  explicit Meter(Host host) : host_(std::move(host)) {}

  // Fails only if the machine as a whole cannot be read.
  Status Sample(Stopwatch::time_point now, const MeterSettings& settings, const LocalPods& pods,
                const std::vector<CardReading>& cards);

  // A NodeMetric's status, without its time. Null until two samples have been taken.
  Json Report(const MeterSettings& settings) const;

  // What the last sample left out, and why.
  const std::vector<std::string>& faults() const { return faults_; }

 private:
  struct Track {
    // Returns the usage since the last reading, if there is one to go on from.
    std::optional<engine::Compute> Advance(const Reading& reading, Duration elapsed, Duration keep);

    std::optional<int64_t> cpu_nanoseconds;
    Series series;
  };
  // A pod or a host application.
  struct Consumer {
    std::string ns;
    std::string name;
    api::PodClass classes;
    std::string cgroup;
    Track track;
  };
  using Consumers = std::map<std::string, Consumer>;
  struct Card {
    CardReading last;
    Series series;  // Its `cpu` is in percent of the card.
  };

  std::vector<Consumer> LocatePods(const LocalPods& pods);
  Json ReportCards(Duration window) const;

  Host host_;
  Stopwatch::time_point sampled_at_;
  Track node_;
  Series system_;
  Consumers pods_;
  Consumers applications_;
  std::vector<Card> cards_;
  std::map<std::string, std::string> pod_cgroups_;
  std::vector<std::string> faults_;
};

}  // namespace berth::addon_agent
