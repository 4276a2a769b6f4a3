# The offload runtime, with the compiler and the devices inside it. Only its entry points are visible, so no name of
# Heddle's can clash with a program's.
file(GLOB offload_sources CONFIGURE_DEPENDS src/offload/*.c)
add_library(heddle_offload OBJECT ${offload_sources})

# The runtime has no use for the C front end, so its archive members are never asked for.
set(offload_archives "")
foreach(library ${HEDDLE_LAYERS} heddle_library)
  list(APPEND offload_archives $<TARGET_FILE:${library}>)
endforeach()

# One whole object, which programs take from an archive and shared libraries from a shared library.
set(offload_object ${CMAKE_CURRENT_BINARY_DIR}/heddle-offload.o)
add_custom_command(
  OUTPUT ${offload_object}
  COMMAND ${CMAKE_LINKER} -r -S -o ${offload_object} $<TARGET_OBJECTS:heddle_offload> --start-group ${offload_archives} --end-group
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=__heddle_offload_* ${offload_object}
  DEPENDS heddle_offload $<TARGET_OBJECTS:heddle_offload> ${HEDDLE_LAYERS} heddle_library
  COMMENT "Joining the offload runtime"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(heddle_offload_object DEPENDS ${offload_object})

add_library(heddle-offload STATIC ${offload_object})
add_library(heddle-offload-shared SHARED ${offload_object})
set_target_properties(heddle-offload heddle-offload-shared PROPERTIES
  LINKER_LANGUAGE C OUTPUT_NAME heddle-offload
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
set_target_properties(heddle-offload-shared PROPERTIES SOVERSION 1)
target_link_libraries(heddle-offload-shared -l:libgomp.so.1 m)
# It holds the mapping table, which must outlive any one library that uses it.
target_link_options(heddle-offload-shared PRIVATE LINKER:-z,nodelete)
add_dependencies(heddle-offload heddle_offload_object)
add_dependencies(heddle-offload-shared heddle_offload_object)
add_dependencies(heddle heddle-offload heddle-offload-shared)

# All that a program with OpenMP links, under one name that any linker takes.
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/lib/libheddle-openmp.a
     CONTENT "GROUP(libheddle-offload.a libheddle-support.a AS_NEEDED(-l:libgomp.so.1 -lm))\n")
