# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where wolfgate is> && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(wolfgate_examples C CXX)
find_package(wolfgate 0.1 REQUIRED)

foreach(example verify wolf scores kiosk)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE wolfgate::wolfgate)
endforeach()

add_executable(verify_cpp verify.cpp)
target_compile_features(verify_cpp PRIVATE cxx_std_17)
target_link_libraries(verify_cpp PRIVATE wolfgate::wolfgate)
