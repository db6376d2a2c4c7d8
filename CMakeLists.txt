cmake_minimum_required(VERSION 3.25)
project(berth VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
enable_testing()

add_subdirectory(base)
add_subdirectory(engine)
add_subdirectory(api)
add_subdirectory(kube)
add_subdirectory(scheduler)
add_subdirectory(hub)
add_subdirectory(addon-agent)
add_subdirectory(cli)

# The test that needs it builds it. This gives the linter its flags.
add_library(fake_nvml MODULE EXCLUDE_FROM_ALL e2e/fake_nvml.cc)
