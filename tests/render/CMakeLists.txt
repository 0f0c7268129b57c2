normprod_add_test(render SOURCES render_test.cpp LIBRARIES normprod::render nlohmann_json::nlohmann_json)
