#pragma once

#include <absl/container/inlined_vector.h>

#include <map>
#include <optional>
#include <vector>

#include "engine/devices/decks.h"
#include "engine/packing/digest.h"
#include "engine/packing/outlook.h"
#include "engine/plugin.h"

namespace berth::engine {

// Scores the nodes of one table by how much accelerator a placement would waste, and picks the
// card. See docs/packing.md.
class Packer : public Scorer<Node> {
 public:
  // Unless it `learns`, it takes from the mix only which accelerators there are.
  Packer(const NodeTable& nodes, const Mix& mix, bool learns, int64_t weight)
      : nodes_(nodes), mix_(mix), learns_(learns), weight_(weight) {}

  // Catches up with the mix. Returns whether the scores given so far are void.
  bool Relearn();

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override;

  // For a pod that takes part of a card, and fits the node.
  std::optional<int64_t> CardFor(const Pod& pod, Slot slot) const;

 private:
  // An accelerator that the table's nodes may have.
  struct Source {
    size_t accelerator = 0;
    const NodeTable::Column* column = nullptr;  // One of these two.
    Decks* decks = nullptr;
  };

  // One node's cards from one source.
  struct Holding {
    size_t source = 0;
    const Outlook* outlook = nullptr;
    int64_t card_size = 1;
    double cards = 0;
    int64_t whole = 0;
    double worth = 0;
    double loss = 0;
    absl::InlinedVector<int64_t, 4> remnants;  // What is free on the cards in use, least first.
  };

  struct Row {
    double cpu = 0;
    double memory = 0;
    double per_cpu = 0;  // One over the allocatable.
    double per_memory = 0;
    absl::InlinedVector<Holding, 1> holdings;
  };

  // Kept apart from the rows, since most nodes are scored by this alone.
  struct Mark {
    uint64_t version = 0;
    uint64_t fingerprint = 0;  // Equal for equal rows, and never zero.
  };

  // Taking part of one card.
  struct Cut {
    int64_t free = 0;  // On that card, before.
    double worth = 0;  // That it loses.
  };

  void FollowLayout() const;
  const Mark& CatchUp(Slot slot) const {
    if (marks_[slot].version != nodes_.VersionOf(slot)) Survey(slot);
    return marks_[slot];
  }
  void Survey(Slot slot) const;
  const Outlook& OutlookFor(size_t accelerator, int64_t card_size) const;
  static Outlook::Room RoomOf(const Row& row, const Holding& holding, double cpu, double memory);
  static int64_t Points(const Row& row, double cpu, double memory,
                        std::span<const CardRequest> requests);
  static Cut BestCut(const Holding& holding, int64_t memory);
  static double Waste(const Holding& holding, const CardRequest& request, Outlook::Room after);

  const NodeTable& nodes_;
  const Mix& mix_;
  const bool learns_;
  const int64_t weight_;
  uint64_t edition_ = 0;
  Digest learned_from_;

  mutable uint64_t layout_ = 0;
  mutable const NodeTable::Column* cpu_ = nullptr;
  mutable const NodeTable::Column* memory_ = nullptr;
  mutable std::vector<Source> sources_;
  mutable std::vector<Row> rows_;
  mutable std::vector<Mark> marks_;
  mutable std::map<std::pair<size_t, int64_t>, Outlook> outlooks_;  // By accelerator and card size.
};

}  // namespace berth::engine
