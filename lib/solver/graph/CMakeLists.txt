target_sources(normprod_solver PRIVATE
  beliefs.cpp convex_bethe.cpp counting_numbers.cpp cycles.cpp decoder.cpp domains.cpp dual.cpp
  find_beliefs.cpp find_labeling.cpp graph_solver.cpp iteration.cpp labeling_search.cpp links.cpp
  local_search.cpp marginal.cpp message_passing.cpp momentum.cpp elimination.cpp patch_search.cpp pair_graph.cpp schedule.cpp simplified_model.cpp
  tightening.cpp traversal.cpp trw.cpp)
