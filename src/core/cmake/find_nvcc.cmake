# Sets `has_nvcc` if there is an nvcc that can build the CUDA library. If there is one that cannot,
# it says why, and the build goes on without that library.

set(oldest_nvcc 12.0)  # The first whose cudaGraphInstantiate takes three arguments.
set(has_nvcc OFF)

if(CMAKE_CUDA_COMPILER)
  set(nvcc "${CMAKE_CUDA_COMPILER}")
elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
  get_filename_component(nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS ignored)
else()
  find_program(nvcc nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
endif()
if(NOT nvcc)
  return()
endif()

execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" release "${banner}")
if(release AND CMAKE_MATCH_1 VERSION_LESS oldest_nvcc)
  message(NOTICE "deepnlp is built for the CPU only: ${nvcc} is version ${CMAKE_MATCH_1}, which is "
    "too old, as the CUDA code needs ${oldest_nvcc} or later.")
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(has_nvcc ON)
else()
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that a mended nvcc is tried again.
  message(NOTICE "deepnlp is built for the CPU only: ${nvcc} cannot compile a test program. It may "
    "be too old for the C++ compiler.")
endif()
