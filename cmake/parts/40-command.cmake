# The command, in two stages: the first compiles lib/ to stored IR, which the second embeds.

# heddle_bundle(TARGET CONTENT FILES...): a static library from bundle.c.in, rebuilt when an embedded file changes.
function(heddle_bundle target content)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/bundle.c.in ${target}.c @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${target}.c PROPERTIES OBJECT_DEPENDS "${ARGN}")
  add_library(${target} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
  # A compiler cache does not see what the assembler includes.
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "")
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS lib/include/*.h)
set(embeddings "")
set(rows "")
foreach(header ${headers})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/lib/include ${header})
  string(MAKE_C_IDENTIFIER "heddle_bundled_${name}" symbol)
  string(APPEND embeddings "EMBED(${symbol}, \"${header}\")\n")
  string(APPEND rows "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()
heddle_bundle(heddle_headers "${embeddings}const BundledHeader bundled_headers[] = {\n${rows}    {0}};" ${headers})
heddle_bundle(heddle_no_library "Bytes bundled_library(void) { return (Bytes){0}; }")

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(heddle_command OBJECT ${command_sources})
target_compile_definitions(heddle_command PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")

add_executable(heddle-stage1)
target_link_libraries(heddle-stage1 heddle_command ${HEDDLE_LAYERS} heddle_headers heddle_no_library m)

file(GLOB library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} lib/math/*.c lib/omp/*.c lib/libc/*.c lib/support/complex.c lib/support/integer.c lib/support/power.c lib/support/soft_float.c)
file(GLOB library_inputs CONFIGURE_DEPENDS lib/*/*.[ch] src/lower/omp_abi.h src/parallel/omp_device.h src/parallel/kernel_services.h src/parallel/omp_libgomp.h)
set(library ${CMAKE_BINARY_DIR}/library.hir)
add_custom_command(
  OUTPUT ${library}
  COMMAND heddle-stage1 -O2 -ffreestanding -fno-math-errno -Isrc -Ilib -emit-stored-ir ${library_sources} -o ${library}
  DEPENDS heddle-stage1 ${library_inputs}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Compiling the bundled library")
heddle_bundle(heddle_library "EMBED(heddle_library_ir, \"${library}\")
Bytes bundled_library(void) { return (Bytes){heddle_library_ir, (size_t)(heddle_library_ir_end - heddle_library_ir)}; }" ${library})

# All of the compiler, for whatever links it.
set(HEDDLE_LIBRARIES ${HEDDLE_LAYERS} heddle_headers heddle_library m)

add_executable(heddle)
target_link_libraries(heddle heddle_command ${HEDDLE_LIBRARIES})
add_dependencies(heddle heddle-support)
