cmake_minimum_required(VERSION 4.4)
project(neural-autoscaler VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Werror)
add_compile_definitions(_GLIBCXX_ASSERTIONS)

find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(httplib REQUIRED)
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

# Parsing the same library headers for each file would be two fifths of the build.
set(common_headers <algorithm> <chrono> <expected> <filesystem> <functional> <map> <memory> <mutex>
    <optional> <ranges> <set> <stop_token> <thread> <fmt/format.h> <fmt/ranges.h>)

# Compiles and lints the files of each folder six at a time, as most of the time for one file goes to
# the headers and templates that it shares with its neighbours. So a name in an unnamed namespace
# must be unique within its folder. Clang's analyser enters included files only from a file that
# has "UnifiedSource" in its name.
function(compile_in_groups target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    list(APPEND earlier_in_${folder} ${source})
    list(LENGTH earlier_in_${folder} count)
    math(EXPR group "(${count} - 1) / 6")
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP UnifiedSource_${folder}_${group})
  endforeach()
endfunction()

add_subdirectory(src)
add_subdirectory(sandbox)

enable_testing()
add_subdirectory(tests)
add_subdirectory(bench/chronos)
add_executable(bench-capacity bench/capacity/main.cpp)
target_link_libraries(bench-capacity PRIVATE na_api na_gpu benchmark::benchmark_main)

add_executable(bench-scan bench/scan/main.cpp)
target_link_libraries(bench-scan PRIVATE na_sandbox)
target_precompile_headers(bench-scan REUSE_FROM na_sandbox)

file(GLOB scale_sources CONFIGURE_DEPENDS bench/scale/*.cpp)
add_executable(bench-scale ${scale_sources})
target_link_libraries(bench-scale PRIVATE na_sandbox na_controllers)
target_precompile_headers(bench-scale REUSE_FROM na_sandbox)
# It shares the cores with what it measures.
set_source_files_properties(bench/scale/replay_server.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

add_executable(generate-api hack/generate_api.cpp)
target_link_libraries(generate-api PRIVATE na_api)

add_executable(fit-forecaster hack/fit_forecaster.cpp)
target_link_libraries(fit-forecaster PRIVATE na_forecast na_usage_files)
