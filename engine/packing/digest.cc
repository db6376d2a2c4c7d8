#include "engine/packing/digest.h"

#include <algorithm>
#include <cmath>

#include "engine/packing/outlook.h"

namespace berth::engine {
namespace {

constexpr double kLeastChange = 0.05;
constexpr size_t kBinsPerDoubling = 16;
constexpr size_t kBins = 64 * kBinsPerDoubling;

template <class Amount>
std::vector<double> Histogram(std::span<const Mix::Sample> samples, const Amount& amount_of) {
  std::vector<double> shares(samples.empty() ? 0 : kBins);
  double cards = 0;
  for (const Mix::Sample& sample : samples) {
    const double doublings = std::log2(std::max(static_cast<double>(amount_of(sample)), 1.));
    const auto weight = static_cast<double>(std::min(sample.request.cards, Outlook::kMostCards));
    shares[static_cast<size_t>(doublings * kBinsPerDoubling)] += weight;
    cards += weight;
  }
  for (double& share : shares) share /= cards;
  return shares;
}

bool AreClose(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return false;
  double moved = 0;
  for (size_t bin = 0; bin < a.size(); ++bin) moved += std::max(a[bin] - b[bin], 0.);
  return moved <= kLeastChange;
}

}  // namespace

Digest::Digest(const Mix& mix) {
  using Sample = Mix::Sample;
  for (size_t i = 0; i < mix.accelerators().size(); ++i) {
    const std::span<const Sample> samples = mix.SamplesOf(i);
    histograms_.push_back(Histogram(samples, [](const Sample& s) { return s.request.cards; }));
    histograms_.push_back(Histogram(samples, [](const Sample& s) { return s.request.memory; }));
    histograms_.push_back(Histogram(samples, [](const Sample& s) { return s.cpu; }));
    histograms_.push_back(Histogram(samples, [](const Sample& s) { return s.memory; }));
  }
}

bool Digest::DiffersFrom(const Digest& other) const {
  return !std::ranges::equal(histograms_, other.histograms_, AreClose);
}

}  // namespace berth::engine
