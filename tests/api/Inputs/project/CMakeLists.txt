cmake_minimum_required(VERSION 3.20)
project(user C)

find_package(OpenMP REQUIRED)
add_executable(sum sum.c)
target_link_libraries(sum OpenMP::OpenMP_C)

find_package(heddle 0.1 REQUIRED)
add_executable(library ../../../../examples/library.c)
target_link_libraries(library heddle::shared)
