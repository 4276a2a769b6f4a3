# The command, in two stages: the first compiles lib/ to stored IR, which the second embeds.

# heddle_bundle(NAME SOURCE FILE [DEPENDENCY...]): the static library heddle_bundled_NAME, in which cmake/bundles/SOURCE
# embeds FILE.
function(heddle_bundle name source file)
  set(target heddle_bundled_${name})
  configure_file(cmake/bundles/${source} bundles/${name}.c COPYONLY)
  set(copy ${CMAKE_BINARY_DIR}/bundles/${name}.c)
  set_source_files_properties(${copy} PROPERTIES OBJECT_DEPENDS "${file};${ARGN}")
  add_library(${target} STATIC ${copy})
  target_include_directories(${target} PRIVATE cmake/bundles)
  target_compile_definitions(${target} PRIVATE BUNDLED_FILE="${file}")
  # A compiler cache does not see what the assembler includes.
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "")
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS lib/include/*.h)
# The CUDA headers are packed apart.
list(FILTER headers EXCLUDE REGEX /lib/include/cuda/)
set(rows "")
foreach(path ${headers})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/lib/include ${path})
  string(MAKE_C_IDENTIFIER "heddle_bundled_${name}" symbol)
  string(CONFIGURE [[HEADER(@symbol@, "@name@", "@path@")]] row @ONLY)
  string(APPEND rows "${row}\n")
endforeach()
file(CONFIGURE OUTPUT bundles/headers.def CONTENT "@rows@" @ONLY)
heddle_bundle(headers headers.c ${CMAKE_BINARY_DIR}/bundles/headers.def ${headers})
file(CONFIGURE OUTPUT bundles/empty CONTENT "")
heddle_bundle(nothing library.c ${CMAKE_BINARY_DIR}/bundles/empty)

# Code that is loaded from memory finds the support library in the compiler.
set(support_object ${CMAKE_BINARY_DIR}/support.o)
add_custom_command(
  OUTPUT ${support_object}
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:heddle-support> -o ${support_object}
  DEPENDS heddle-support
  COMMENT "Joining the support library")
heddle_bundle(support support.c ${support_object})

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(heddle_command OBJECT ${command_sources})
target_compile_definitions(heddle_command PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")

add_executable(heddle-stage1)
target_link_libraries(heddle-stage1 heddle_command ${HEDDLE_LAYERS} heddle_bundled_headers heddle_bundled_nothing
                      heddle_bundled_support m)

file(GLOB library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} lib/math/*.c lib/omp/*.c lib/libc/*.c lib/support/complex.c lib/support/integer.c lib/support/power.c lib/support/soft_float.c)
file(GLOB library_inputs CONFIGURE_DEPENDS lib/*/*.[ch] src/abi/*.h)
set(library ${CMAKE_BINARY_DIR}/library.hir)
add_custom_command(
  OUTPUT ${library}
  COMMAND heddle-stage1 -O2 -ffreestanding -fno-math-errno -Isrc -Ilib -emit-stored-ir ${library_sources} -o ${library}
  DEPENDS heddle-stage1 ${library_inputs}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Compiling the bundled library")
heddle_bundle(library library.c ${library})

# All of the compiler, for whatever links it.
set(HEDDLE_LIBRARIES ${HEDDLE_LAYERS} heddle_bundled_headers heddle_bundled_library heddle_bundled_support m)

add_executable(heddle)
target_link_libraries(heddle heddle_command ${HEDDLE_LIBRARIES})
add_dependencies(heddle heddle-support)
