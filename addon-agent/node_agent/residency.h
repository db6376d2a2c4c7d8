#pragma once

namespace berth::addon_agent {

// Unmaps the pages of code and constants that the process has touched so far. Starting `berth`
// initialises libraries, such as gRPC and Protobuf, that a node agent never calls again, and the
// kernel is slow to reclaim code while it is mapped. What is still needed comes back on its next
// use.
void ReleaseStartupCode();

}  // namespace berth::addon_agent
