# One static library per folder. hack/check-includes.sh holds includes to the USES lists below.
# A folder's subfolders belong to it, but for those under EXCEPT, which are layers of their own.
function(layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;NEEDS;EXCEPT")
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(subfolder ${layer_EXCEPT})
    list(FILTER sources EXCLUDE REGEX /${folder}/${subfolder}/)
  endforeach()
  list(TRANSFORM layer_USES PREPEND na_)
  add_library(na_${name} STATIC ${sources})
  compile_in_groups(na_${name})
  target_include_directories(na_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(na_${name} PUBLIC ${layer_USES} ${layer_NEEDS})
  if(name STREQUAL base)
    target_precompile_headers(na_base PRIVATE ${common_headers})
  else()
    target_precompile_headers(na_${name} REUSE_FROM na_base)
  endif()
endfunction()

find_library(ICONV_LIBRARY iconv REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

layer(base NEEDS fmt::fmt spdlog::spdlog OpenSSL::Crypto Threads::Threads)
layer(json USES base NEEDS nlohmann_json::nlohmann_json simdjson::simdjson yaml-cpp::yaml-cpp ${YAML_LIBRARY})
layer(http USES base NEEDS CURL::libcurl httplib::httplib anl)
layer(kube USES http json)
layer(model USES base)
layer(history USES model)
layer(forecast USES history EXCEPT chronos hub)
layer(forecast/chronos USES forecast json NEEDS ${CMAKE_DL_LIBS})
layer(forecast/hub USES http)
layer(horizontal USES forecast)
layer(estimate USES horizontal)
layer(sizing USES estimate)
layer(nodes USES sizing)
layer(new_pods USES sizing)
layer(rollout USES new_pods)
layer(moves USES sizing)
layer(engine USES rollout moves nodes NEEDS ${ZSTD_LIBRARY})
layer(podgroups USES model)
layer(gpu USES podgroups)
layer(api USES model json)
layer(cluster USES api kube)
layer(sources USES history kube)
layer(usage_files USES sources NEEDS ${ICONV_LIBRARY})
layer(controllers USES cluster engine gpu sources NEEDS prometheus-cpp::core)
layer(simulator USES engine)
layer(backtest USES simulator)
layer(report USES backtest json)
layer(scan USES controllers report)
layer(admin USES scan)
layer(exports USES sizing json)
layer(cli USES admin exports chronos hub usage_files NEEDS CLI11::CLI11 indicators::indicators)

add_executable(neural-autoscaler main.cpp)
target_link_libraries(neural-autoscaler PRIVATE na_cli)

set_property(SOURCE base/system.cpp PROPERTY COMPILE_DEFINITIONS NA_VERSION="${PROJECT_VERSION}")

include(report/page.cmake)

# Only the headers: the library is opened at run time, from the RUNPATH.
find_path(ONNXRUNTIME_HEADERS onnxruntime_c_api.h PATH_SUFFIXES onnxruntime/core/session REQUIRED)
target_include_directories(na_chronos SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})

# An installation carries every library but the system's own, so it needs no conda environment.
set(private_libraries lib/neural-autoscaler)
find_library(ONNXRUNTIME_LIBRARY libonnxruntime.so.1 REQUIRED)
add_library(onnxruntime SHARED IMPORTED)
set_target_properties(onnxruntime PROPERTIES IMPORTED_LOCATION ${ONNXRUNTIME_LIBRARY})
set_target_properties(neural-autoscaler PROPERTIES INSTALL_RPATH $ORIGIN/../${private_libraries})
install(TARGETS neural-autoscaler RUNTIME_DEPENDENCY_SET libraries)
install(IMPORTED_RUNTIME_ARTIFACTS onnxruntime RUNTIME_DEPENDENCY_SET libraries
        LIBRARY DESTINATION ${private_libraries})
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${private_libraries}
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(anl|c|dl|m|pthread|resolv|rt)\\.so")
# conda's compiler adds its own environment to the RUNPATH, and INSTALL_RPATH leaves that in place.
install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/neural-autoscaler\"
                   NEW_RPATH \"$ORIGIN/../${private_libraries}\")")

# kubectl finds a plugin by its name, in which an underscore stands for a dash.
set(plugin ${CMAKE_CURRENT_BINARY_DIR}/kubectl-neural_autoscaler)
file(CREATE_LINK neural-autoscaler ${plugin} SYMBOLIC)
install(FILES ${plugin} DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/charts/neural-autoscaler/
        DESTINATION share/neural-autoscaler/chart)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/neural-autoscaler)
