cmake_minimum_required(VERSION 3.21)
project(run_scale LANGUAGES C CXX)

find_package(spvkiln REQUIRED)
find_package(Vulkan REQUIRED)

spvkiln_add_library(shaders SOURCES ../kernels STORAGE embed REQUIRE required.txt)

add_executable(run_scale main.cpp)
target_compile_features(run_scale PRIVATE cxx_std_17)
target_link_libraries(run_scale PRIVATE shaders Vulkan::Vulkan)
