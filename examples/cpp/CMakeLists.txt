cmake_minimum_required(VERSION 3.21)
project(deepnlp_cpp_example LANGUAGES CXX)

# Either build deepnlp from its source, or find an installed copy or the Python package's.
if(DEEPNLP_SOURCE)
  add_subdirectory("${DEEPNLP_SOURCE}/src/core" deepnlp)
else()
  find_package(deepnlp REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(train train.cpp)
target_link_libraries(train PRIVATE deepnlp::deepnlp)

add_executable(tag tag.cpp)
target_link_libraries(tag PRIVATE deepnlp::deepnlp Threads::Threads)

add_executable(phrases phrases.cpp)
target_link_libraries(phrases PRIVATE deepnlp::deepnlp)

add_executable(annotate annotate.cpp)
target_link_libraries(annotate PRIVATE deepnlp::deepnlp)

add_executable(decode decode.cpp)
target_link_libraries(decode PRIVATE deepnlp::deepnlp)

add_executable(parse parse.cpp)
target_link_libraries(parse PRIVATE deepnlp::deepnlp)
