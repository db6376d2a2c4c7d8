#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace berth::engine {

// A row of a table.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

// A set of slots, in blocks of 64. Slots past its end are not in it.
class Bitset {
 public:
  static constexpr Slot kBlock = 64;

  // Empty, with room for the slots below `limit`.
  static Bitset WithRoomFor(size_t limit) {
    Bitset none;
    none.blocks_.resize((limit + kBlock - 1) / kBlock);
    return none;
  }

  bool Has(Slot slot) const { return Block(slot / kBlock) >> slot % kBlock & 1; }

  void Set(Slot slot, bool member = true) {
    const uint64_t bit = uint64_t{1} << slot % kBlock;
    SetBlock(slot / kBlock, (Block(slot / kBlock) & ~bit) | (member ? bit : 0));
  }

  size_t Count() const {
    size_t count = 0;
    for (const uint64_t block : blocks_) count += std::popcount(block);
    return count;
  }

  bool Empty() const {
    return std::ranges::all_of(blocks_, [](uint64_t block) { return block == 0; });
  }

  Bitset& operator&=(const Bitset& other) {
    const size_t shared = std::min(blocks_.size(), other.blocks_.size());
    for (size_t i = 0; i < shared; ++i) blocks_[i] &= other.blocks_[i];
    blocks_.resize(shared);
    return *this;
  }

  Bitset& operator|=(const Bitset& other) {
    const size_t size = other.blocks_.size();
    if (blocks_.size() < size) blocks_.resize(size);
    for (size_t i = 0; i < size; ++i) blocks_[i] |= other.blocks_[i];
    return *this;
  }

  Bitset& operator-=(const Bitset& other) {
    const size_t shared = std::min(blocks_.size(), other.blocks_.size());
    for (size_t i = 0; i < shared; ++i) blocks_[i] &= ~other.blocks_[i];
    return *this;
  }

  friend Bitset operator&(Bitset a, const Bitset& b) { return std::move(a &= b); }
  friend Bitset operator-(Bitset a, const Bitset& b) { return std::move(a -= b); }

  template <class Visitor>
  void ForEach(const Visitor& visit) const {
    for (size_t i = 0, size = blocks_.size(); i < size; ++i) {
      if (blocks_[i] != 0) ForEachIn(i, visit);
    }
  }

  template <class Visitor>
  void ForEachIn(size_t block, const Visitor& visit) const {
    for (uint64_t rest = Block(block); rest != 0; rest &= rest - 1) {
      visit(static_cast<Slot>(block * kBlock + std::countr_zero(rest)));
    }
  }

  template <class Predicate>
  void KeepIf(const Predicate& keep) {
    for (size_t i = 0, size = blocks_.size(); i < size; ++i) {
      if (blocks_[i] == 0) continue;
      uint64_t kept = 0;
      ForEachIn(i, [&](Slot slot) { kept |= uint64_t{keep(slot)} << slot % kBlock; });
      blocks_[i] = kept;
    }
  }

  size_t BlockCount() const { return blocks_.size(); }
  uint64_t Block(size_t index) const { return index < blocks_.size() ? blocks_[index] : 0; }

 private:
  void SetBlock(size_t index, uint64_t bits) {
    if (index >= blocks_.size()) blocks_.resize(index + 1);
    blocks_[index] = bits;
  }

  std::vector<uint64_t> blocks_;
};

}  // namespace berth::engine
