# libheddle, shared and static. Each exports only the names in include/heddle.h.
heddle_core_client(interface hd_* ${HEDDLE_FRONT} heddle_bundled_headers)

foreach(kind shared static)
  string(TOUPPER ${kind} keyword)
  add_library(heddle-${kind} ${keyword} ${CMAKE_BINARY_DIR}/interface.o ${core_object})
  add_dependencies(heddle-${kind} heddle_interface_object)
  target_link_libraries(heddle-${kind} PRIVATE m)
  target_include_directories(heddle-${kind} INTERFACE $<INSTALL_INTERFACE:include>)
  set_target_properties(heddle-${kind} PROPERTIES OUTPUT_NAME heddle EXPORT_NAME ${kind} LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
endforeach()
set_target_properties(heddle-shared PROPERTIES SOVERSION 0)
add_dependencies(heddle heddle-static)
