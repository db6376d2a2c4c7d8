// What a plugin implements. `Level` is Node or Cluster, and names its own Table and Request.
#pragma once

#include <cstdint>
#include <span>

#include "engine/bitset.h"
#include "engine/refusal.h"

namespace berth::engine {

// What a plugin's answer for one candidate depends on.
enum class Reach : uint8_t {
  // That candidate's row, and the shape of the request. It is kept until the row changes.
  kOwnRow,
  // Anything in the table or the request. It is asked for every time.
  kWholeTable,
};

template <class Level>
class Filter {
 public:
  virtual ~Filter() = default;

  virtual Reach reach() const { return Reach::kOwnRow; }

  // Removes the candidates that cannot take the request and, if `why` is given, records why.
  virtual void Narrow(const typename Level::Table& table, const typename Level::Request& request,
                      Bitset& candidates, Explanation* why) const = 0;
};

// Adds weighted points to the candidates' entries in `scores`, which is indexed by slot.
template <class Level>
class Scorer {
 public:
  virtual ~Scorer() = default;

  virtual Reach reach() const { return Reach::kOwnRow; }

  // A scorer that reaches the whole table makes every pick visit every candidate, unless it says
  // here that it would score them all alike.
  virtual bool Applies(const typename Level::Table& /*table*/,
                       const typename Level::Request& /*request*/) const {
    return true;
  }

  virtual void Score(const typename Level::Table& table, const typename Level::Request& request,
                     const Bitset& candidates, std::span<int64_t> scores) const = 0;

  // Settles equal totals by something finer than points: positive if `a` is the better.
  virtual int BreakTie(const typename Level::Table& /*table*/, Slot /*a*/, Slot /*b*/) const {
    return 0;
  }
};

}  // namespace berth::engine
