normprod_add_library(core buffer.cpp errors.cpp progress.cpp)
target_link_libraries(normprod_core PUBLIC fmt::fmt)
