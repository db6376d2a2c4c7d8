#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/bitset.h"

namespace berth::engine {

// Why some candidates cannot take a request.
struct Refusal {
  enum class Reason : uint8_t {
    kSelector,
    kTaint,
    kShort,
    kHostPort,
    kPodAffinity,
    kPodAntiAffinity,
    kSpread,
    kOther,  // The subject says it all.
  };

  std::string plugin;
  Reason reason = Reason::kSelector;
  std::string subject;  // The taint, resource, port or topology key.
  int64_t wanted = 0;
  int64_t free = 0;  // The most that any of these candidates has.
  bool eviction_could_help = false;
  Bitset candidates;
};

struct Explanation {
  // Merges with a refusal of the same reason and subject. One with no candidates is dropped.
  void Add(Refusal refusal);

  // "0/3 nodes fit: 2 short of cpu (wants 4, at most 1 free); 1 with the taint spot:NoSchedule"
  std::string ToString(const std::string& plural_noun) const;

  // Each cause on its own, with how many candidates it holds for. The commonest comes first.
  std::vector<std::pair<size_t, std::string>> Causes() const;

  size_t considered = 0;
  size_t fitting = 0;
  std::vector<Refusal> refusals;
};

// Drops the candidates that `keep` rejects and, if `why` is given, records them as `refusal()`.
template <class Predicate, class MakeRefusal>
void KeepOrRefuse(Bitset& candidates, Explanation* why, const Predicate& keep,
                  const MakeRefusal& refusal) {
  if (!why) return candidates.KeepIf(keep);
  Refusal made = refusal();
  made.candidates = candidates;
  candidates.KeepIf(keep);
  made.candidates -= candidates;
  why->Add(std::move(made));
}

}  // namespace berth::engine
