normprod_find(Python 3.10 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package is put together here, so PYTHONPATH=build/python imports it without installing.
set(package ${CMAKE_CURRENT_BINARY_DIR}/normprod)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS normprod/*.py normprod/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  core/arrays.cpp core/call.cpp core/carried.cpp core/factor_graph.cpp
  core/jobs.cpp core/module.cpp core/process.cpp)
normprod_set_compile_options(_core)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(_core PRIVATE NORMPROD_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE normprod::jobs TBB::tbb)
# Our symbols must not meet those of another copy of fmt or OpenCV in the same process.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

set(stubs ${package}/_core.pyi ${package}/__init__.pyi)
configure_file(scripts/write_stubs.py write_stubs.py COPYONLY)  # There it imports what was built.
add_custom_command(OUTPUT ${stubs} DEPENDS _core ${sources} scripts/write_stubs.py VERBATIM
  COMMAND ${Python_EXECUTABLE} -B write_stubs.py)
add_custom_target(python_package ALL DEPENDS ${stubs})

install(TARGETS _core LIBRARY DESTINATION normprod COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${sources} ${stubs} DESTINATION normprod COMPONENT python EXCLUDE_FROM_ALL)
