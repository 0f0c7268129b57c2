normprod_add_test(jobs SOURCES jobs_test.cpp LIBRARIES normprod::jobs)
normprod_add_test(rigs SOURCES calibration_test.cpp rig_test.cpp
  LIBRARIES normprod::jobs opencv_calib3d opencv_imgproc PkgConfig::ZIP)
