target_sources(normprod_solver PRIVATE
  grid_solver.cpp
  memory.cpp
  certificate/free_energy.cpp
  engine/adaptive_engine.cpp
  engine/engine.cpp
  engine/scaling.cpp
  engine/workspace.cpp
  shortcuts/chain.cpp
  shortcuts/folded_search.cpp
  shortcuts/gaussian_fit.cpp
  shortcuts/window_search.cpp)

# The kernels keep vectors in arrays and structs, which rules out the targets whose vectors have no
# fixed size. They also view one array as vectors and as numbers, and let the compiler vectorise
# plain conversion loops.
add_library(normprod_kernel_options INTERFACE)
target_compile_definitions(normprod_kernel_options INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_compile_options(normprod_kernel_options INTERFACE 
  -fno-strict-aliasing -fno-trapping-math -fopenmp-simd)
target_link_libraries(normprod_solver PRIVATE $<BUILD_INTERFACE:normprod_kernel_options>)
