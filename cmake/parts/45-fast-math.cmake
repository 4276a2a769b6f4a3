# Apart from the support library, all of whose constructors run when libheddle loads code.
add_library(heddle-fast-math STATIC lib/start/flush_to_zero.c)
set_target_properties(heddle-fast-math PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
target_compile_options(heddle-fast-math PRIVATE $<TARGET_PROPERTY:heddle-support,COMPILE_OPTIONS>)
add_dependencies(heddle heddle-fast-math)
