cmake_minimum_required(VERSION 3.20)
project(heddle VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(HEDDLE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on in every build: a stopped compiler is better than wrong code.
set(CMAKE_C_FLAGS_RELEASE "-O2")
add_compile_options(-Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wshadow -Wno-psabi
                    $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
set(HEDDLE_SANITIZE "" CACHE STRING "Sanitizers to build Heddle with, such as address,undefined")
if(HEDDLE_SANITIZE)
  set(HEDDLE_SANITIZER_FLAGS -fsanitize=${HEDDLE_SANITIZE})
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1 -fno-sanitize-recover=all ${HEDDLE_SANITIZER_FLAGS}")
endif()
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# Programs link these libraries, and one object without the note of -fcf-protection takes it from the whole program.
add_compile_options(-fcf-protection)
add_compile_definitions(_GNU_SOURCE)
include_directories(src include)

# heddle_sources(VARIABLE FOLDER...): every C file under those folders of src.
function(heddle_sources variable)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# heddle_layer(NAME FOLDER...): the static library heddle_NAME. HEDDLE_LAYERS lists them in link order.
set(HEDDLE_LAYERS "")
macro(heddle_layer name)
  heddle_sources(sources ${ARGN})
  add_library(heddle_${name} STATIC ${sources})
  list(PREPEND HEDDLE_LAYERS heddle_${name})
endmacro()

heddle_layer(base base)
heddle_layer(ir ir)
heddle_layer(opt opt)
heddle_layer(front front)
heddle_layer(lower lower)
heddle_layer(parallel parallel)
heddle_layer(backend backend)
heddle_layer(compile compile)
heddle_layer(sim runtime/sim)
if(NOT HEDDLE_SANITIZE)
  # Their loops over lanes are worth vectorizing.
  set_source_files_properties(src/runtime/sim/arithmetic.c src/runtime/sim/amd/memory.c src/runtime/sim/amd/operands.c
                              PROPERTIES COMPILE_OPTIONS -O3)
endif()
# An installed tree holds these layers four times, so a release saves space where that costs little.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT HEDDLE_SANITIZE)
  # The later layers keep their unwind tables, since drivers and users' code run under them.
  foreach(layer ${HEDDLE_LAYERS})
    target_compile_options(${layer} PRIVATE -fno-asynchronous-unwind-tables -falign-functions=1)
  endforeach()
  # These folders see only kernels and parallel loops, or run once for each module.
  heddle_sources(cold_sources ir/text ir/stored front/omp front/cxx lower/omp parallel backend/gpu backend/amdgpu driver library)
  set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Os)
  set(HEDDLE_STRIP_CORE --strip-unneeded)
endif()
heddle_layer(device runtime/device)
heddle_layer(driver driver)
heddle_layer(library library)
target_compile_definitions(heddle_driver PUBLIC HEDDLE_VERSION="${PROJECT_VERSION}")
target_compile_definitions(heddle_library PUBLIC HEDDLE_VERSION="${PROJECT_VERSION}")

file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
enable_testing()
foreach(part ${parts})
  include(${part})
endforeach()
