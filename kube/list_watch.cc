#include "kube/list_watch.h"

#include <malloc.h>

#include "base/log.h"
#include "kube/line_splitter.h"
#include "kube/url.h"

namespace berth::kube {
namespace {

constexpr int kPageSize = 250;
constexpr auto kWatchLength = 300s;
constexpr auto kMissingKindPoll = 5s;

std::string Query(const Subscription& subscription) {
  return fmt::format(
      "{}?fieldSelector={}&labelSelector={}", Ref{subscription.kind, subscription.ns}.Path(),
      UrlEscape(subscription.field_selector), UrlEscape(subscription.label_selector));
}

// Applies one watch event, and moves `version` past it.
Status Deliver(std::string_view line, ObjectSink& sink, std::string& version) {
  BERTH_ASSIGN(Json event, Json::Parse(line, Json::Origin::kServer));
  const std::string type = event["type"].Text();
  Json& object = event.At("object");
  if (type == "ERROR") {
    // A server restored from a backup is behind the watcher, which must start over as after a 410.
    const bool ahead =
        !object["details"]["causes"].Find("reason", "ResourceVersionTooLarge").IsNull();
    return FailureOf(ahead ? 410 : object["code"].Integer().value_or(500), object);
  }
  version = object["metadata"]["resourceVersion"].Text();
  if (type == "DELETED") {
    sink.Remove(object);
  } else if (type != "BOOKMARK") {
    sink.Put(std::move(object));
  }
  return {};
}

Status Watch(Client& client, const Subscription& subscription, ObjectSink& sink,
             std::string& version, const std::stop_token& stop) {
  LineSplitter lines;
  Status stream;
  const auto receive = [&](std::string_view piece) {
    lines.Feed(piece, [&](std::string_view line) {
      if (stream.ok()) stream = Deliver(line, sink, version);
    });
    return stream.ok();
  };
  const Result<Response> response =
      client.Send({.path = fmt::format(
                       "{}&watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                       Query(subscription), kWatchLength / 1s, UrlEscape(version)),
                   .timeout = kWatchLength + 30s,
                   .stop = stop,
                   .on_data = receive});
  return stream.ok() ? response.status() : stream;
}

// Brings the sink up to date if `version` is empty, then watches for as long as the server allows.
Status Follow(Client& client, const Subscription& subscription, ObjectSink& sink,
              std::string& version, const std::stop_token& stop) {
  if (version.empty()) {
    sink.BeginList();
    int count = 0;
    const auto listed = List(client, subscription, stop, [&](Json object) {
      ++count;
      sink.Put(std::move(object));
    });
    // A parsed page is many times what is kept of it, and only this thread would reuse its room.
    if (count >= kPageSize) malloc_trim(0);
    if (listed.ok() || (subscription.optional && absl::IsNotFound(listed.status()))) sink.EndList();
    BERTH_TRY(listed.status());
    version = *listed;
  }
  return Watch(client, subscription, sink, version, stop);
}

}  // namespace

Result<std::string> List(Client& client, const Subscription& subscription,
                         const std::stop_token& stop, const std::function<void(Json)>& receive) {
  std::string next_page;
  while (true) {
    const std::string path = fmt::format("{}&limit={}&continue={}", Query(subscription), kPageSize,
                                         UrlEscape(next_page));
    BERTH_ASSIGN(Json page, client.Call({.path = path, .timeout = 90s, .stop = stop}));
    for (Json& item : page.At("items").Items()) receive(std::move(item));
    next_page = page["metadata"]["continue"].Text();
    if (next_page.empty()) return page["metadata"]["resourceVersion"].Text();
  }
}

void ListAndWatch(Client& client, const Subscription& subscription, ObjectSink& sink,
                  const std::stop_token& stop) {
  std::string version;
  int fruitless = 0;
  while (true) {
    const std::string before = version;
    const auto began = Stopwatch::now();
    const Status status = Follow(client, subscription, sink, version, stop);
    if (absl::IsCancelled(status)) return;

    const bool progressed =
        (!before.empty() && version != before) || Stopwatch::now() - began > 30s;
    fruitless = progressed ? 0 : fruitless + 1;
    Duration wait = progressed ? 0s : Backoff(fruitless, 50ms, 10s);
    // Only a lost connection or a busy server leaves the watch's place worth keeping.
    if (!status.ok() && !absl::IsUnavailable(status)) version.clear();
    if (subscription.optional && absl::IsNotFound(status)) {
      wait = kMissingKindPoll;
    } else if (!status.ok() && !absl::IsOutOfRange(status)) {
      log::Warn("following {}: {}", subscription.kind.plural, Message(status));
    }
    if (!Sleep(stop, wait)) return;
  }
}

}  // namespace berth::kube
