cmake_minimum_required(VERSION 3.21)
project(deepnlp_c_example LANGUAGES C)

find_package(deepnlp REQUIRED)

add_executable(tag tag.c)
target_link_libraries(tag PRIVATE deepnlp::deepnlp)
