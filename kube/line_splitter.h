#pragma once

#include <string>
#include <string_view>

namespace berth::kube {

// Reassembles a watch's newline-ended events from pieces cut anywhere.
class LineSplitter {
 public:
  template <class Receiver>
  void Feed(std::string_view piece, const Receiver& receive) {
    for (size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      std::string_view line = piece.substr(0, end);
      if (!partial_.empty()) line = partial_.append(line);
      if (!line.empty()) receive(line);
      partial_.clear();
      piece.remove_prefix(end + 1);
    }
    partial_.append(piece);
  }

 private:
  std::string partial_;
};

}  // namespace berth::kube
