# The offload runtime, with the CUDA runtime API. Programs take it from an archive, and shared libraries from a shared
# library.
heddle_sources(offload_sources runtime/offload runtime/cuda)
add_library(heddle_offload STATIC ${offload_sources})
heddle_core_client(unshared_offload __heddle_* heddle_offload)
string(MAKE_C_IDENTIFIER "__heddle_entries_${PROJECT_VERSION}" entry_table)
set(exports ${CMAKE_BINARY_DIR}/lib/libheddle-offload.exports)
install(FILES ${exports} DESTINATION lib/heddle)
add_custom_command(
  OUTPUT ${CMAKE_BINARY_DIR}/offload.o ${exports}
  COMMAND ${CMAKE_COMMAND} -E env NM=${CMAKE_NM} OBJCOPY=${CMAKE_OBJCOPY} LD=${CMAKE_LINKER}
          sh ${PROJECT_SOURCE_DIR}/cmake/share-runtime.sh unshared_offload.o offload.o ${entry_table} ${exports}
  DEPENDS heddle_unshared_offload_object ${CMAKE_BINARY_DIR}/unshared_offload.o cmake/share-runtime.sh
  COMMENT "Making the runtime one for a process"
  VERBATIM)
add_custom_target(heddle_offload_object DEPENDS ${CMAKE_BINARY_DIR}/offload.o)

add_library(heddle-offload STATIC ${CMAKE_BINARY_DIR}/offload.o)
add_library(heddle-offload-shared SHARED ${CMAKE_BINARY_DIR}/offload.o ${core_object})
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

# All that a program with OpenMP links, under one name that any linker takes. The core comes from libheddle.a.
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/lib/libheddle-openmp.a
     CONTENT "INPUT(libheddle-offload.a libheddle-core.a libheddle-support.a AS_NEEDED(libgomp.so.1 -lm))\n")
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
file(CREATE_LINK libheddle.a ${CMAKE_BINARY_DIR}/lib/libheddle-core.a SYMBOLIC)
