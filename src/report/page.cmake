# The report's page, as one string in the binary.

# The Makefile installs what page/package-lock.json names beside the toolchain.
if(NOT DEFINED NA_NODE_MODULES)
  cmake_path(GET NA_ENV PARENT_PATH deps)
  set(NA_NODE_MODULES ${deps}/page/node_modules)
endif()
set(uplot ${NA_NODE_MODULES}/uplot)
if(NOT EXISTS ${uplot}/package.json)
  message(FATAL_ERROR "The report needs uPlot in ${uplot}; `make` installs it")
endif()

# Sets `variable` to the files' text, one after another.
function(read_page_files variable)
  set(all "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND all "\n${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

# Each comes after those that it imports.
set(scripts format state totals series copy plot chart detail nodes hpas summary table fleet)
list(TRANSFORM scripts REPLACE ".+" "report/page/\\0.js")
read_page_files(script ${scripts})
read_page_files(page report/page/index.html)
read_page_files(style ${uplot}/dist/uPlot.min.css report/page/style.css report/page/layouts.css)
read_page_files(library ${uplot}/dist/uPlot.iife.min.js)
read_page_files(licence ${uplot}/LICENSE)

# The scripts are modules for the linter's sake, and one script in the page.
string(REGEX REPLACE "\n(import [^;]*;|export )" "\n" script "${script}")
string(STRIP "${page}" page)
string(REPLACE "/* STYLE */" "${style}" page "${page}")
# Every report holds a copy of the library, and so must hold its licence.
string(REPLACE "/* LIBRARY */" "/* uPlot${licence}*/${library}" page "${page}")
string(REPLACE "/* SCRIPT */" "${script}" page "${page}")
file(CONFIGURE OUTPUT include/page.inc CONTENT [[R"page(@page@
)page"]] @ONLY)
target_include_directories(na_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)

# In the form that hack/release/licences.py gives the other libraries.
file(READ ${uplot}/package.json package)
string(JSON uplot_version GET "${package}" version)
string(JSON uplot_licence GET "${package}" license)
file(CONFIGURE OUTPUT uplot/PACKAGE CONTENT "uplot @uplot_version@: @uplot_licence@\n" @ONLY)
install(FILES ${uplot}/LICENSE ${CMAKE_CURRENT_BINARY_DIR}/uplot/PACKAGE
        DESTINATION share/neural-autoscaler/licenses/uplot)
