# find_package(hip), for projects whose C++ compiler is hipcc, or that only call the runtime.
get_filename_component(HIP_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HIP_PLATFORM amd)
set(HIP_HIPCC_EXECUTABLE "${HIP_PATH}/bin/hipcc")
set(HIP_INCLUDE_DIRS "${HIP_PATH}/include")
set(HIP_LIBRARIES hip::host hip::device)
set(hip_INCLUDE_DIRS "${HIP_INCLUDE_DIRS}")
set(hip_LIBRARIES ${HIP_LIBRARIES})

if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__
                        INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIRS}"
                        INTERFACE_LINK_LIBRARIES "${HIP_PATH}/lib64/libamdhip64.a")
  foreach(name device amdhip64)
    add_library(hip::${name} INTERFACE IMPORTED)
    set_target_properties(hip::${name} PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)
  endforeach()
  # As with AMD's, a compiler that cannot build kernels refuses this.
  set_target_properties(hip::device PROPERTIES INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-xhip>")
endif()
