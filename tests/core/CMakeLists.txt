normprod_add_test(core SOURCES page_heap_test.cpp LIBRARIES normprod::core)
