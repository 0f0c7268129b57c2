target_sources(normprod_solver PRIVATE
  adjacency.cpp
  certificate.cpp
  engine.cpp
  memory.cpp
  model.cpp
  pairwise_solver.cpp
  schedule.cpp
  sweep_ascent.cpp)
