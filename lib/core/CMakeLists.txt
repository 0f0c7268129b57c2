normprod_add_library(core buffer.cpp errors.cpp page_heap.cpp progress.cpp)
target_link_libraries(normprod_core PUBLIC fmt::fmt)
