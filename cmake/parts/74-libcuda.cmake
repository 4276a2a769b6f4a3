# libcuda: the CUDA driver API, over the runtime. `heddle exec` uses it for every device but an NVIDIA card.
heddle_sources(libcuda_sources runtime/libcuda)
add_library(heddle-cuda SHARED ${libcuda_sources})
target_link_libraries(heddle-cuda PRIVATE heddle-offload-shared)
# Clients have variables that are named after the calls, and keep contexts after they close the library.
target_link_options(heddle-cuda PRIVATE LINKER:-Bsymbolic,-z,nodelete)
heddle_toolkit_library(heddle-cuda compat libcuda.so.1 libcuda.so ../lib64/stubs/libcuda.so)
# The linker finds it as lib64/stubs/libcuda.so, one folder further from the runtime.
set_property(TARGET heddle-cuda APPEND PROPERTY BUILD_RPATH "$ORIGIN/../../..")
