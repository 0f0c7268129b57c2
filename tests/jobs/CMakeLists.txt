normprod_add_test(jobs SOURCES jobs_test.cpp LIBRARIES normprod::jobs)
