normprod_add_sample_maker(make_costs SOURCES make_costs.cpp LIBRARIES normprod::io)
