#include "api/score.h"

#include <algorithm>

#include "api/object.h"

namespace berth::api {

constexpr const char* kAmountsCondition = "AmountsReported";

engine::ScoreReport DecodeScoreReport(const Json& object) {
  const Json& status = object["status"];
  const Json amounts =
      Json::Parse(FindCondition(object, kAmountsCondition)["message"].Text()).value_or(Json());
  engine::ScoreReport report{.valid_until =
                                 ParseTime(status["validUntil"].Text()).value_or(Time::max())};
  for (const Json& score : status["scores"].Items()) {
    const std::string& name = score["name"].Text();
    report.scores[name] = {std::clamp<int64_t>(score["value"].Integer().value_or(0), -100, 100),
                           amounts[name].Integer()};
  }
  return report;
}

Json EncodeScoreReport(const Json& object, const engine::ScoreReport& report, Time now) {
  Json scores = Json::Array();
  Json amounts = Json::Object();
  for (const auto& [name, score] : report.scores) {
    scores.Push({{"name", name}, {"value", score.value}});
    if (score.amount) amounts.At(name) = *score.amount;
  }
  return {{"scores", scores},
          {"validUntil", FormatTime(report.valid_until)},
          {"conditions",
           WithConditions(object, {{kAmountsCondition, true, "Counted", amounts.Dump()}}, now)}};
}

}  // namespace berth::api
