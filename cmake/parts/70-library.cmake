# libheddle, shared and static. Each exports only the names in include/heddle.h.
set(support_object ${CMAKE_BINARY_DIR}/support.o)
add_custom_command(
  OUTPUT ${support_object}
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:heddle-support> -o ${support_object}
  DEPENDS heddle-support
  COMMENT "Joining the support library")
heddle_bundle(support support.c ${support_object})
list(APPEND HEDDLE_LIBRARIES heddle_bundled_support)

heddle_core_client(interface hd_* ${HEDDLE_FRONT} heddle_bundled_headers heddle_bundled_support)

foreach(kind shared static)
  string(TOUPPER ${kind} keyword)
  add_library(heddle-${kind} ${keyword} ${CMAKE_BINARY_DIR}/interface.o ${core_object})
  add_dependencies(heddle-${kind} heddle_interface_object)
  target_link_libraries(heddle-${kind} PRIVATE m)
  target_include_directories(heddle-${kind} INTERFACE $<INSTALL_INTERFACE:include>)
  set_target_properties(heddle-${kind} PROPERTIES OUTPUT_NAME heddle EXPORT_NAME ${kind} LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
endforeach()
set_target_properties(heddle-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_dependencies(heddle heddle-static)
