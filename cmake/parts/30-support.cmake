# What compiled programs link in place of libgcc and crtbegin.o.
file(GLOB support_sources CONFIGURE_DEPENDS lib/support/*.c)
add_library(heddle-support STATIC ${support_sources})
set_target_properties(heddle-support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
# Compiled code calls these routines without a header, and links no sanitizer runtime.
target_compile_options(heddle-support PRIVATE -O2 -g0 -ffp-contract=off -fno-sanitize=all -Wno-missing-prototypes)
