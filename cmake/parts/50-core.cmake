# The core: the compiler and the devices, less the C front end. libheddle and the offload runtime both build on this one
# object, so an installed tree holds it in only one archive. Its names are hidden, and get a prefix that keeps them from
# clashing with a program's or another release's. Only the two that a debugger looks for stay as they are.
set(HEDDLE_FRONT heddle_library heddle_driver heddle_lower heddle_front)
set(core_layers ${HEDDLE_LAYERS} heddle_bundled_library heddle_bundled_support)
list(REMOVE_ITEM core_layers ${HEDDLE_FRONT})
string(MAKE_C_IDENTIFIER "hd_core_${PROJECT_VERSION}_" core_prefix)
set(core_object ${CMAKE_BINARY_DIR}/core.o)
set(core_names ${CMAKE_BINARY_DIR}/core.names)

set(archives ${core_layers})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(
  OUTPUT ${core_object} ${core_names}
  COMMAND ${CMAKE_LINKER} -r --whole-archive ${archives} -o ${core_object}
  COMMAND ${CMAKE_NM} -g --defined-only ${core_object} | awk "!/__jit_debug_/ { print $3, \"${core_prefix}\" $3 }" > ${core_names}
  COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${core_names} ${HEDDLE_STRIP_CORE} ${core_object}
  DEPENDS ${core_layers}
  COMMENT "Joining the core"
  VERBATIM)
add_custom_target(heddle_core_object DEPENDS ${core_object})

# heddle_core_client(NAME EXPORTS LAYER...): NAME.o, which calls the core and hides all its own names but EXPORTS.
function(heddle_core_client name exports)
  set(object ${CMAKE_BINARY_DIR}/${name}.o)
  set(archives ${ARGN})
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(TRANSFORM exports PREPEND --keep-global-symbol=)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_LINKER} -r --whole-archive ${archives} -o ${object}
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${core_names} --wildcard ${exports} ${object}
    DEPENDS ${ARGN} heddle_core_object ${core_names}
    COMMENT "Joining ${name}"
    VERBATIM)
  add_custom_target(heddle_${name}_object DEPENDS ${object})
endfunction()
