#include "kube/informer.h"

namespace berth::kube {

RunningInformers::RunningInformers(std::vector<InformerBase*> informers)
    : informers_(std::move(informers)) {
  for (InformerBase* informer : informers_) {
    ObjectSink* sink = informer;
    threads_.emplace_back([informer, sink](const std::stop_token& stop) {
      ListAndWatch(informer->client_, informer->subscription_, *sink, stop);
    });
  }
}

bool RunningInformers::AwaitSync(const std::stop_token& stop) const {
  for (const InformerBase* informer : informers_) {
    while (!informer->synced_) {
      if (!Sleep(stop, 5ms)) return false;
    }
  }
  return true;
}

}  // namespace berth::kube
