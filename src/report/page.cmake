# The report's page, as one string in the binary.
foreach(part index.html style.css format.js chart.js detail.js nodes.js hpas.js fleet.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ report/page/${part} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
endforeach()
# The scripts are modules for the linter's sake, and one script in the page.
string(REGEX REPLACE "(import [^;]*;|export )" "" script "${format_js}${chart_js}${detail_js}${nodes_js}${hpas_js}${fleet_js}")
string(REPLACE "/* STYLE */" "${style_css}" page "${index_html}")
string(REPLACE "/* SCRIPT */" "${script}" page "${page}")
file(CONFIGURE OUTPUT include/page.inc CONTENT [[R"page(@page@)page"]] @ONLY)
target_include_directories(na_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
