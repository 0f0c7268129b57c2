target_sources(normprod_solver PRIVATE duality.cpp gaussian_solver.cpp splitting.cpp)
