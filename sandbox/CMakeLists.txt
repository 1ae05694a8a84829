# A real control plane with simulated nodes, for `make run` and the cluster tests. The product never
# links it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(na_sandbox STATIC ${sources})
compile_in_groups(na_sandbox)
target_include_directories(na_sandbox PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(na_sandbox PUBLIC na_controllers)
target_compile_definitions(na_sandbox PUBLIC
  NA_ENV="${NA_ENV}" NA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" NA_BINARY_DIR="${PROJECT_BINARY_DIR}")
# It is quick enough unoptimised, and builds in half the time.
target_compile_options(na_sandbox PUBLIC -O0)
target_precompile_headers(na_sandbox PRIVATE ${common_headers} <nlohmann/json.hpp>)

file(GLOB demo_sources CONFIGURE_DEPENDS demo/*.cpp)
add_executable(sandbox-demo ${demo_sources})
compile_in_groups(sandbox-demo)
target_link_libraries(sandbox-demo PRIVATE na_sandbox na_scan na_usage_files CLI11::CLI11)
target_precompile_headers(sandbox-demo REUSE_FROM na_sandbox)

# A backfill for a benchmark has forty million samples.
set_source_files_properties(remote_write.cpp fleet.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
