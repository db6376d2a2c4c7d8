#include "engine/packing/packer.h"

#include <absl/hash/hash.h>

#include <array>
#include <cmath>

#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

// Where nothing is wasted, the node that has least left wins: in cards, and in shares of its CPU
// and memory.
constexpr double kLeftover = 0.004;

// A node without accelerators is filled by CPU and memory alone, and before any that has them.
constexpr double kPlainLeftover = 0.025;
constexpr double kPlainLead = 0.1;

// Waste has no bound and points do. Half of them go to waste within this many cards of none.
constexpr double kFineRange = 0.25;

// Each size costs a set of tables. Cards of any further size are packed without the mix.
constexpr size_t kMostOutlooks = 64;

double OneOver(int64_t amount) { return amount > 0 ? 1 / static_cast<double>(amount) : 0; }

}  // namespace

bool Packer::Relearn() {
  if (!learns_ || edition_ == mix_.edition()) return false;
  edition_ = mix_.edition();
  Digest present(mix_);
  if (!present.DiffersFrom(learned_from_)) return false;
  learned_from_ = std::move(present);
  std::ranges::fill(marks_, Mark());
  outlooks_.clear();
  return true;
}

void Packer::Score(const NodeTable& /*nodes*/, const Pod& pod, const Bitset& candidates,
                   std::span<int64_t> scores) const {
  if (candidates.Empty()) return;
  FollowLayout();
  const auto cpu = static_cast<double>(AmountOf(pod.shape.requests, kCpu));
  const auto memory = static_cast<double>(AmountOf(pod.shape.requests, kMemory));
  absl::InlinedVector<CardRequest, 4> requests;
  for (const Source& source : sources_)
    requests.push_back(mix_.accelerators()[source.accelerator].RequestOf(pod.shape));

  // Packing leaves most nodes either full or untouched, so most candidates have a double.
  std::array<std::pair<uint64_t, int64_t>, 64> known{};
  candidates.ForEach([&](Slot slot) {
    const uint64_t fingerprint = CatchUp(slot).fingerprint;
    auto& [owner, points] = known[fingerprint / 2 % known.size()];
    if (std::exchange(owner, fingerprint) != fingerprint)
      points = weight_ * Points(rows_[slot], cpu, memory, requests);
    scores[slot] += points;
  });
}

int64_t Packer::Points(const Row& row, double cpu, double memory,
                       std::span<const CardRequest> requests) {
  const double cpu_left = std::max(row.cpu - cpu, 0.);
  const double memory_left = std::max(row.memory - memory, 0.);
  const double shares_left = cpu_left * row.per_cpu + memory_left * row.per_memory;
  double waste =
      row.holdings.empty() ? kPlainLeftover * shares_left - kPlainLead : kLeftover * shares_left;
  for (const Holding& holding : row.holdings)
    waste += Waste(holding, requests[holding.source], RoomOf(row, holding, cpu_left, memory_left));
  return static_cast<int64_t>(kNodeScoreRange * (1 - waste / (kFineRange + std::abs(waste))) / 2);
}

std::optional<int64_t> Packer::CardFor(const Pod& pod, Slot slot) const {
  FollowLayout();
  CatchUp(slot);
  for (const Holding& holding : rows_[slot].holdings) {
    const Source& source = sources_[holding.source];
    if (!source.decks) continue;
    const CardRequest request = mix_.accelerators()[source.accelerator].RequestOf(pod.shape);
    if (request.IsWhole()) continue;
    const auto& free = source.decks->At(slot).free;
    return std::ranges::find(free, BestCut(holding, request.memory).free) - free.begin();
  }
  return std::nullopt;
}

// The worth that the pod takes beyond its own size, and the loss that it adds to the rest.
double Packer::Waste(const Holding& holding, const CardRequest& request, Outlook::Room after) {
  double beyond_size = 0;
  if (request.IsWhole()) {
    after.whole = std::max<int64_t>(after.whole - request.cards, 0);
    after.worth -= static_cast<double>(holding.whole - after.whole);
  } else {
    const Cut cut = BestCut(holding, request.memory);
    after.whole -= cut.free == holding.card_size;
    after.worth -= cut.worth;
    beyond_size =
        cut.worth - static_cast<double>(request.memory) / static_cast<double>(holding.card_size);
  }
  after.worth = std::max(after.worth, 0.);
  return beyond_size + holding.outlook->Loss(after) - holding.loss + kLeftover * after.worth;
}

Packer::Cut Packer::BestCut(const Holding& holding, int64_t memory) {
  const CardWorth& worth = holding.outlook->worth();
  std::optional<Cut> best;
  const auto consider = [&](int64_t free) {
    if (free < memory) return;
    const double lost = worth(free, holding.card_size) - worth(free - memory, holding.card_size);
    if (!best || lost < best->worth) best = {free, lost};
  };
  for (const int64_t free : holding.remnants) consider(free);
  if (holding.whole > 0) consider(holding.card_size);
  return best.value_or(Cut());
}

Outlook::Room Packer::RoomOf(const Row& row, const Holding& holding, double cpu, double memory) {
  const double share = std::min(row.per_cpu > 0 ? cpu * row.per_cpu : 1,
                                row.per_memory > 0 ? memory * row.per_memory : 1);
  return {cpu, memory, holding.worth, holding.whole, holding.cards * share};
}

void Packer::FollowLayout() const {
  if (layout_ == nodes_.layout()) return;
  layout_ = nodes_.layout();
  cpu_ = &nodes_.column(kCpu);
  memory_ = &nodes_.column(kMemory);
  rows_.resize(nodes_.SlotLimit());
  marks_.resize(nodes_.SlotLimit());

  std::vector<Source> sources;
  for (size_t i = 0; i < mix_.accelerators().size(); ++i) {
    const Accelerator& accelerator = mix_.accelerators()[i];
    const NodeTable::Column& column = nodes_.column(accelerator.resource);
    if (accelerator.device) {
      sources.push_back({i, nullptr, &Decks::Of(nodes_, *accelerator.device)});
    } else if (column.offering > 0) {
      sources.push_back({i, &column});
    }
  }
  if (!std::ranges::equal(sources, sources_, {}, &Source::accelerator, &Source::accelerator)) {
    std::ranges::fill(marks_, Mark());
  }
  sources_ = std::move(sources);
}

void Packer::Survey(Slot slot) const {
  Row& row = rows_[slot] = {static_cast<double>(cpu_->free[slot]),
                            static_cast<double>(memory_->free[slot]),
                            OneOver(cpu_->allocatable[slot]), OneOver(memory_->allocatable[slot])};
  uint64_t hash = absl::HashOf(cpu_->free[slot], memory_->free[slot], cpu_->allocatable[slot],
                               memory_->allocatable[slot]);
  for (size_t i = 0; i < sources_.size(); ++i) {
    const Source& source = sources_[i];
    const CardDeck* deck = source.decks ? &source.decks->At(slot) : nullptr;
    const int64_t cards = deck ? std::ssize(deck->free) : source.column->allocatable[slot];
    if (cards <= 0) continue;

    Holding& holding = row.holdings.emplace_back();
    holding.source = i;
    holding.cards = static_cast<double>(cards);
    holding.card_size = deck ? deck->card_size : 1;
    holding.outlook = &OutlookFor(source.accelerator, holding.card_size);
    holding.whole = deck ? deck->whole : source.column->free[slot];
    holding.worth = static_cast<double>(holding.whole);
    if (deck) {
      std::ranges::copy_if(deck->free, std::back_inserter(holding.remnants),
                           [&](int64_t free) { return free > 0 && free < deck->card_size; });
      std::ranges::sort(holding.remnants);
    }
    for (const int64_t free : holding.remnants)
      holding.worth += holding.outlook->worth()(free, holding.card_size);
    holding.loss = holding.outlook->Loss(RoomOf(row, holding, row.cpu, row.memory));
    hash = absl::HashOf(hash, i, cards, holding.card_size, holding.whole, holding.remnants);
  }
  marks_[slot] = {nodes_.VersionOf(slot), hash | 1};
}

const Outlook& Packer::OutlookFor(size_t accelerator, int64_t card_size) const {
  static const Outlook kUnlearned;
  const std::pair key(accelerator, card_size);
  if (const auto known = outlooks_.find(key); known != outlooks_.end()) return known->second;
  if (!learns_ || outlooks_.size() == kMostOutlooks) return kUnlearned;
  return outlooks_.try_emplace(key, mix_.SamplesOf(accelerator), card_size).first->second;
}

}  // namespace berth::engine
