#include "engine/refusal.h"

#include "engine/resources.h"

namespace berth::engine {
namespace {

std::string Describe(const Refusal& refusal) {
  const std::string& subject = refusal.subject;
  switch (refusal.reason) {
    case Refusal::Reason::kSelector:
      return "not matching the selector or affinity";
    case Refusal::Reason::kTaint:
      return "with the taint " + subject;
    case Refusal::Reason::kShort:
      return fmt::format("short of {} (wants {}, at most {} free)", subject,
                         FormatAmount(subject, refusal.wanted),
                         FormatAmount(subject, refusal.free));
    case Refusal::Reason::kHostPort:
      return fmt::format("with host port {} in use", subject);
    case Refusal::Reason::kPodAffinity:
      return "without the pods that its affinity needs in their " + subject;
    case Refusal::Reason::kPodAntiAffinity:
      return "ruled out by pod anti-affinity on " + subject;
    case Refusal::Reason::kSpread:
      return "ruled out by the topology spread over " + subject;
    case Refusal::Reason::kOther:
      break;
  }
  return subject;
}

}  // namespace

void Explanation::Add(Refusal refusal) {
  if (refusal.candidates.Empty()) return;
  for (Refusal& known : refusals) {
    if (known.reason != refusal.reason || known.subject != refusal.subject) continue;
    known.candidates |= refusal.candidates;
    known.free = std::max(known.free, refusal.free);
    return;
  }
  refusals.push_back(std::move(refusal));
}

std::vector<std::pair<size_t, std::string>> Explanation::Causes() const {
  std::vector<std::pair<size_t, std::string>> causes;
  causes.reserve(refusals.size());
  for (const Refusal& refusal : refusals)
    causes.emplace_back(refusal.candidates.Count(), Describe(refusal));
  std::ranges::sort(causes, [](const auto& a, const auto& b) {
    return std::tie(b.first, a.second) < std::tie(a.first, b.second);
  });
  return causes;
}

std::string Explanation::ToString(const std::string& plural_noun) const {
  if (considered == 0) return "there are no " + plural_noun;
  const auto causes = Causes();
  constexpr size_t kMostCauses = 8;
  std::string text = fmt::format("{}/{} {} fit", fitting, considered, plural_noun);
  for (size_t i = 0; i < std::min(causes.size(), kMostCauses); ++i) {
    text += fmt::format("{} {} {}", i == 0 ? ":" : ";", causes[i].first, causes[i].second);
  }
  if (causes.size() > kMostCauses)
    text += fmt::format("; {} more causes", causes.size() - kMostCauses);
  return text;
}

}  // namespace berth::engine
