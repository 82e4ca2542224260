find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
find_library(libev ev REQUIRED)

add_executable(loop_bench loop.cpp peers.cpp schedulers.cpp)
target_link_libraries(loop_bench PRIVATE
  loopcheck::checking benchmark::benchmark_main PkgConfig::libuv ${libev})
