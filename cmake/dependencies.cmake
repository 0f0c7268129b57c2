# Finds the libraries. Where one is missing, it says how to install them.

function(normprod_fail_for what)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/cmake/install-packages --list ${package_groups}
    OUTPUT_VARIABLE packages OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(packages)
    set(advice "On Debian and Ubuntu, this installs what is missing:\n sudo apt-get install ${packages}")
  endif()
  message(FATAL_ERROR "normprod needs ${what}, which is missing or too old. ${advice}")
endfunction()

# Takes what find_package takes.
macro(normprod_find name)
  find_package(${name} ${ARGN})
  if(NOT ${name}_FOUND)
    normprod_fail_for(${name})
  endif()
endmacro()

# Makes PkgConfig::NAME from modules of pkg-config.
macro(normprod_find_modules name)
  pkg_check_modules(${name} IMPORTED_TARGET GLOBAL ${ARGN})
  if(NOT ${name}_FOUND)
    string(JOIN " and " modules ${ARGN})
    normprod_fail_for("${modules}")
  endif()
endmacro()

set(package_groups build)
if(NORMPROD_PYTHON)
  list(APPEND package_groups python)
endif()

normprod_find(TBB)
normprod_find(fmt)
normprod_find(hwy)
if(NORMPROD_VISION)
  normprod_find(OpenCV COMPONENTS core imgproc features2d calib3d)
  normprod_find(nlohmann_json)
  normprod_find(EXPAT)
  normprod_find(TIFF 4.5)
  normprod_find(ZLIB)
  normprod_find(yaml-cpp)
  normprod_find(PkgConfig)
  normprod_find_modules(IMAGING vips>=8.13 cfitsio)
  normprod_find_modules(ZIP libzip)
endif()
