#include "kube/line_splitter.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace berth::kube {
namespace {

RC_GTEST_PROP(LineSplitter, GivesTheSameLinesHoweverTheStreamIsCut, ()) {
  const auto line = rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('a', 'z')));
  const auto sent = *rc::gen::container<std::vector<std::string>>(line);
  std::string stream;
  for (const std::string& text : sent) stream += text + "\n";
  stream += "cut short";

  LineSplitter splitter;
  std::vector<std::string> received;
  for (size_t at = 0, size = 0; at < stream.size(); at += size) {
    size = *rc::gen::inRange<size_t>(1, 200);
    splitter.Feed(stream.substr(at, size),
                  [&](std::string_view text) { received.emplace_back(text); });
  }
  RC_ASSERT(received == sent);
}

}  // namespace
}  // namespace berth::kube
