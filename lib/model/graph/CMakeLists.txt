target_sources(normprod_model PRIVATE factor_graph.cpp from_grid.cpp nesting.cpp region_graph.cpp)
