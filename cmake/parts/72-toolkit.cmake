# The folder that `heddle exec` puts on the search paths. It has the shape of NVIDIA's toolkit, and is the only place
# where a file bears the name of another product. Each path within it is relative, so it can be moved with the rest.
set(HEDDLE_TOOLKIT ${CMAKE_BINARY_DIR}/lib/toolkit)
set(HEDDLE_INSTALLED_TOOLKIT lib/heddle/toolkit)
file(MAKE_DIRECTORY ${HEDDLE_TOOLKIT}/compat ${HEDDLE_TOOLKIT}/lib64/stubs)

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/lib/include/cuda ${HEDDLE_TOOLKIT}/include SYMBOLIC)
install(DIRECTORY lib/include/cuda/ DESTINATION ${HEDDLE_INSTALLED_TOOLKIT}/include)

foreach(name nvcc hipcc)
  set(command ../../../heddle)
  configure_file(cmake/toolkit/compiler.sh.in ${HEDDLE_TOOLKIT}/bin/${name} @ONLY)
  set(command ../../../../bin/heddle)
  configure_file(cmake/toolkit/compiler.sh.in for-install/${name} @ONLY)
  install(PROGRAMS ${CMAKE_BINARY_DIR}/for-install/${name} DESTINATION ${HEDDLE_INSTALLED_TOOLKIT}/bin)
endforeach()

# toolkit_install(PATH): installs the toolkit's file or link at PATH.
function(toolkit_install path)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES ${HEDDLE_TOOLKIT}/${path} DESTINATION ${HEDDLE_INSTALLED_TOOLKIT}/${folder})
endfunction()

function(toolkit_text path text)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT}/${path} CONTENT "${text}\n")
  toolkit_install(${path})
endfunction()

# heddle_toolkit_library(TARGET FOLDER FILE [LINK...]): makes the shared library TARGET the toolkit's FOLDER/FILE, which
# is also its soname. Each LINK is another name for it, relative to FOLDER.
function(heddle_toolkit_library target folder file)
  # libheddle-offload.so is two folders up. So is libheddle.so as built, and three as installed.
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_TOOLKIT}/${folder}
                        BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/../..:$ORIGIN/../../..")
  install(TARGETS ${target} LIBRARY DESTINATION ${HEDDLE_INSTALLED_TOOLKIT}/${folder})
  add_dependencies(heddle ${target})
  foreach(link ${ARGN})
    cmake_path(SET path NORMALIZE ${folder}/${link})
    cmake_path(GET path PARENT_PATH link_folder)
    file(RELATIVE_PATH original /${link_folder} /${folder}/${file})
    file(CREATE_LINK ${original} ${HEDDLE_TOOLKIT}/${path} SYMBOLIC)
    toolkit_install(${path})
  endforeach()
endfunction()

add_library(heddle-plain-names STATIC cmake/toolkit/plain_names.c)
set_target_properties(heddle-plain-names PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
install(TARGETS heddle-plain-names DESTINATION lib/heddle)
add_dependencies(heddle heddle-plain-names)

# The runtimes are linker scripts that name Heddle's archives, so a program that links them runs anywhere. For an entry
# of LIBRARY_PATH, Debian's gcc tries ../lib before the system's folders, and the entry itself only after them.
set(archives "../../libheddle-plain-names.a ../../libheddle-offload.a ../../libheddle-core.a")
foreach(name libcudart.so libcudart_static.a libamdhip64.a)
  foreach(folder lib64 lib)
    toolkit_text(${folder}/${name} "INPUT(${archives} AS_NEEDED(libgomp.so.1 -lm))")
  endforeach()
endforeach()
toolkit_text(lib64/libcudadevrt.a "!<arch>")
toolkit_text(nvvm/libdevice/README "CMake knows a CUDA toolkit by this folder. Heddle's device library is in the compiler.")

configure_file(cmake/toolkit/hipconfig ${HEDDLE_TOOLKIT}/bin/hipconfig COPYONLY)
install(PROGRAMS cmake/toolkit/hipconfig DESTINATION ${HEDDLE_INSTALLED_TOOLKIT}/bin)
configure_file(cmake/toolkit/hip-config.cmake ${HEDDLE_TOOLKIT}/lib/cmake/hip/hip-config.cmake COPYONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${HEDDLE_TOOLKIT}/lib/cmake/hip/hip-config-version.cmake VERSION 7.0.0
                                 COMPATIBILITY AnyNewerVersion)
toolkit_install(lib/cmake/hip/hip-config.cmake)
toolkit_install(lib/cmake/hip/hip-config-version.cmake)
