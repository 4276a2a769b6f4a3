# Stand-ins for the vendors' driver libraries, each alone in a folder for LD_LIBRARY_PATH.
if(NOT HEDDLE_TESTS)
  return()
endif()

function(heddle_stand_in folder source name version)
  set(target stand-in-${folder})
  add_library(${target} SHARED tests/device/Inputs/drivers/${source} tests/device/Inputs/drivers/stand_in.c)
  target_link_libraries(${target} heddle_sim heddle_backend heddle_ir heddle_base m)
  # Their prototypes are in the vendors' headers.
  target_compile_options(${target} PRIVATE -Wno-missing-prototypes)
  target_compile_definitions(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/stand-ins/${folder})
endfunction()

heddle_stand_in(cuda cuda.c cuda 1)
heddle_stand_in(hip hip.c amdhip64 7)
heddle_stand_in(old-hip hip.c amdhip64 7 WITHOUT_LIMITS)
