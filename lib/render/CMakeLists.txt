normprod_add_library(render
  colour_scale.cpp
  figures.cpp
  json_report.cpp
  sheet.cpp
  text_report.cpp
)
target_link_libraries(normprod_render
  PUBLIC normprod::solver opencv_core
  PRIVATE normprod::io opencv_imgproc nlohmann_json::nlohmann_json TBB::tbb fmt::fmt)
target_compile_definitions(normprod_render PRIVATE NORMPROD_VERSION="${PROJECT_VERSION}")
