find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

function(test_program name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  compile_in_groups(${name})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE na_cli na_sandbox GTest::gmock_main rapidcheck)
  add_dependencies(${name} neural-autoscaler)
endfunction()

test_program(unit-tests unit)
test_program(cluster-tests cluster)
target_precompile_headers(unit-tests PRIVATE ${common_headers} <gmock/gmock.h> <nlohmann/json.hpp>)
target_precompile_headers(cluster-tests REUSE_FROM unit-tests)
add_library(clock-shift MODULE support/clock_shift.cpp)
add_dependencies(cluster-tests sandbox-demo clock-shift)

# `make fuzz` links these with clang's libFuzzer. Other builds compile them, to keep them linted.
file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fuzz fuzz/*_fuzz.cpp)
list(TRANSFORM fuzzers REPLACE _fuzz.cpp "")
foreach(name ${fuzzers})
  if(NA_FUZZ)
    add_executable(fuzz-${name} fuzz/${name}_fuzz.cpp)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT fuzz/${name}_fuzz.cpp)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE na_chronos na_controllers na_usage_files)
  target_precompile_headers(fuzz-${name} REUSE_FROM na_base)
endforeach()

add_test(NAME unit COMMAND unit-tests --gtest_brief=1)
# Property tests are seeded, so a failure can be repeated.
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20260101 max_success=3000")

# Cluster tests mostly wait, so four control planes run side by side.
foreach(shard 0 1 2 3)
  add_test(NAME cluster-${shard} COMMAND cluster-tests)
  set_tests_properties(cluster-${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}" TIMEOUT 1500)
endforeach()

add_test(NAME browser COMMAND ${NA_ENV}/bin/python -B -m pytest -q -rs -p no:cacheprovider
                              ${CMAKE_CURRENT_SOURCE_DIR}/browser)
# A suite in which nothing ran has not passed.
set_tests_properties(unit cluster-0 cluster-1 cluster-2 cluster-3
  PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
set_tests_properties(browser PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in "
  ENVIRONMENT "NEURAL_AUTOSCALER=$<TARGET_FILE:neural-autoscaler>;no_proxy=localhost,127.0.0.1")
