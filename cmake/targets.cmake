include_directories(${CMAKE_SOURCE_DIR})
include_directories(SYSTEM ${CMAKE_BINARY_DIR}/generated)

# Builds the folder's sources into berth_NAME, and the *_test.cc files beside them into NAME_test.
function(berth_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  add_library(berth_${name} STATIC ${sources})
  target_link_libraries(berth_${name} PUBLIC ${ARGN})
  if(tests)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    # Optimising the tests themselves would triple their build time.
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test berth_${name} GTest::gmock_main rapidcheck)
    add_dependencies(unit_tests ${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endfunction()
add_custom_target(unit_tests)

# Writes the given YAML files, as one C++ string literal, to generated/embedded/NAME.inc.
function(berth_embed name)
  set(text "")
  foreach(file ${ARGN})
    file(READ ${file} content)
    string(APPEND text "---\n${content}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/embedded/${name}.inc
       CONTENT "R\"yaml(@text@)yaml\"\n" @ONLY)
endfunction()
