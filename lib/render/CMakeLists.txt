normprod_add_library(render
  colour_scale.cpp
  conclusion.cpp
  figures.cpp
  json_report.cpp
  picture.cpp
  sheet.cpp
  table.cpp
  text_report.cpp
  page/html.cpp
  page/marginals.cpp
  page/page.cpp
  page/plane.cpp
  page/plot.cpp
  page/run_plots.cpp
  page/viewer.cpp
)
normprod_embed(normprod_render
  page/page.html page/viewer.html page/page.css page/viewer.css page/print.css
  page/dom.js page/planes.js page/paint.js page/zoom.js page/input.js page/viewer.js)
target_link_libraries(normprod_render
  PUBLIC normprod::solver opencv_core
  PRIVATE normprod::io opencv_imgproc TBB::tbb fmt::fmt
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(normprod_render PRIVATE NORMPROD_VERSION="${PROJECT_VERSION}")
