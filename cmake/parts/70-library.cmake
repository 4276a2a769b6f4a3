# libheddle, shared and static. Each exports only the names in include/heddle.h.
set(support_object ${CMAKE_BINARY_DIR}/support.o)
add_custom_command(
  OUTPUT ${support_object}
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:heddle-support> -o ${support_object}
  DEPENDS heddle-support
  COMMENT "Joining the support library")
heddle_bundle(heddle_support_object "EMBED(heddle_support_object, \"${support_object}\")
Bytes bundled_support(void) { return (Bytes){heddle_support_object, (size_t)(heddle_support_object_end - heddle_support_object)}; }" ${support_object})
list(APPEND HEDDLE_LIBRARIES heddle_support_object)

set(archives ${HEDDLE_LIBRARIES})
list(REMOVE_ITEM archives m)
set(archive_files ${archives})
list(TRANSFORM archive_files REPLACE ".+" "$<TARGET_FILE:\\0>")
set(library_object ${CMAKE_BINARY_DIR}/libheddle.o)
add_custom_command(
  OUTPUT ${library_object}
  COMMAND ${CMAKE_LINKER} -r -u hd_compile -u hd_host_load -u hd_launch ${archive_files} -o ${library_object}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=hd_* ${HEDDLE_STRIP_OBJECT} ${library_object}
  DEPENDS ${archives}
  COMMENT "Joining libheddle"
  VERBATIM)
add_custom_target(heddle_library_object DEPENDS ${library_object})

foreach(kind shared static)
  string(TOUPPER ${kind} keyword)
  add_library(heddle-${kind} ${keyword} ${library_object})
  add_dependencies(heddle-${kind} heddle_library_object)
  target_link_libraries(heddle-${kind} PRIVATE m)
  target_include_directories(heddle-${kind} INTERFACE $<INSTALL_INTERFACE:include>)
  set_target_properties(heddle-${kind} PROPERTIES OUTPUT_NAME heddle EXPORT_NAME ${kind} LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
endforeach()
set_target_properties(heddle-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
