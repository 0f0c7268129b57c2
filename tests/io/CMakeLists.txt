normprod_add_test(files
  SOURCES files_test.cpp image_test.cpp metadata_test.cpp npy_test.cpp tiff_test.cpp uai_test.cpp
  LIBRARIES normprod::io fmt::fmt)
