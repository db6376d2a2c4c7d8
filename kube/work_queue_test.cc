#include "kube/work_queue.h"

#include <gtest/gtest.h>

namespace berth::kube {
namespace {

TEST(WorkQueue, AKeyWaitsOnceAndIsNeverTakenTwiceAtATime) {
  WorkQueue queue;
  for (const char* key : {"a", "b", "a"}) queue.Add(key);
  EXPECT_EQ(queue.Take({}), "a");
  queue.Add("a");
  queue.Add("c");
  EXPECT_EQ(queue.Take({}), "b");
  EXPECT_EQ(queue.Take({}), "c");
  for (const char* key : {"a", "b", "c"}) queue.Finish(key, Finished());
  queue.Add("d");
  EXPECT_EQ(queue.Take({}), "a");
  EXPECT_EQ(queue.Take({}), "d");
}

TEST(WorkQueue, AFailedKeyComesBackAndTheShortestDelayHolds) {
  WorkQueue queue;
  queue.AddAfter("late", 1h);
  queue.AddAfter("a", 1h);
  queue.AddAfter("a", 0s);
  EXPECT_EQ(queue.Take({}), "a");
  queue.Add("b");
  queue.Finish("a", Invalid("no"));
  EXPECT_EQ(queue.Take({}), "b");
  EXPECT_EQ(queue.Take({}), "a");
}

TEST(Backoff, DoublesUpToItsLimit) {
  for (const auto& [failures, full] : {std::pair{1, 1s}, {4, 8s}, {1000, 30s}}) {
    EXPECT_LE(Backoff(failures, 1s, 30s), full);
    EXPECT_GE(Backoff(failures, 1s, 30s), Duration(full) * 4 / 5);
  }
}

}  // namespace
}  // namespace berth::kube
