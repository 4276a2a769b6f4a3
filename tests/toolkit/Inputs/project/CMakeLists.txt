cmake_minimum_required(VERSION 3.20)
project(client LANGUAGES CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

# Only device code calls into this archive.
add_library(device STATIC twice.cu)
add_executable(separable main.cu)
target_link_libraries(separable device)
target_compile_features(separable PRIVATE cuda_std_17)
target_compile_definitions(separable PRIVATE "GREETING=\"a, b\"")
set_target_properties(device separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "70;80-real")

add_library(fill SHARED fill.cu)
add_executable(plain plain.cpp)
target_link_libraries(plain fill CUDA::cudart)

add_library(text OBJECT fill.cu)
set_target_properties(text PROPERTIES CUDA_PTX_COMPILATION ON)
