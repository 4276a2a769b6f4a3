# The CUDA headers, the prelude and the standard headers of device code, packed into the compiler.
add_executable(pack-headers cmake/bundles/pack_headers.c)
target_link_libraries(pack-headers heddle_front heddle_ir heddle_base m)

set(packed_paths "")
set(packed_arguments "")
# pack_headers(FOLDER PREFIX PATTERN...): the files of lib/FOLDER, which #include names with PREFIX before them.
function(pack_headers folder prefix)
  set(root ${PROJECT_SOURCE_DIR}/lib/${folder})
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB names CONFIGURE_DEPENDS LIST_DIRECTORIES false RELATIVE ${root} ${ARGN})
  foreach(name ${names})
    list(APPEND packed_paths ${root}/${name})
    list(APPEND packed_arguments ${prefix}${name} ${root}/${name})
  endforeach()
  set(packed_paths ${packed_paths} PARENT_SCOPE)
  set(packed_arguments ${packed_arguments} PARENT_SCOPE)
endfunction()
pack_headers(cuda prelude/ *.h)
pack_headers(include/cuda "" * */* */*/*)
pack_headers(include "" float.h limits.h math.h stddef.h stdint.h)
pack_headers(include/gpu "" assert.h stdio.h stdlib.h string.h strings.h)

set(packed ${CMAKE_BINARY_DIR}/cuda-headers.pack)
add_custom_command(
  OUTPUT ${packed}
  COMMAND pack-headers ${packed} ${packed_arguments}
  DEPENDS pack-headers ${packed_paths}
  COMMENT "Packing the CUDA headers"
  VERBATIM)
heddle_bundle(cuda_headers cuda_headers.c ${packed})
heddle_bundle(no_cuda_headers cuda_headers.c ${CMAKE_BINARY_DIR}/bundles/empty)
target_link_libraries(heddle-stage1 heddle_bundled_no_cuda_headers)
target_link_libraries(heddle heddle_bundled_cuda_headers)
list(APPEND HEDDLE_LIBRARIES heddle_bundled_cuda_headers)
list(APPEND HEDDLE_FRONT heddle_bundled_cuda_headers)
