#pragma once

#include <functional>
#include <utility>

#include "base/mailbox.h"
#include "kube/informer.h"

namespace berth::kube {

// Brings informers' changes to the one thread that owns the state they change.
class EventFeed {
 public:
  // `apply(subject, after)` runs inside Drain. `after` is null if the subject was deleted.
  template <class T, class Apply>
  void Follow(Informer<T>& informer, Apply apply) {
    informer.OnChange([this, apply](const auto& before, const auto& after) {
      Post([apply, subject = after ? after : before, after] { apply(*subject, after); });
    });
  }

  void Post(std::function<void()> change) { mailbox_.Post(std::move(change)); }

  // Applies everything that has come. Waits for the first change, at most `patience`. Returns
  // whether there was any.
  bool Drain(const std::stop_token& stop, Duration patience) {
    const auto changes = mailbox_.Take(stop, patience);
    for (const auto& change : changes) change();
    return !changes.empty();
  }

 private:
  Mailbox<std::function<void()>> mailbox_;
};

}  // namespace berth::kube
