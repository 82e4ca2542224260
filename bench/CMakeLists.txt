find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
find_library(libevent event_core REQUIRED)
find_library(libev ev REQUIRED)

# libevent has to be linked before libev, which imitates some of its functions.
add_executable(loop_bench asio.cpp libev.cpp libevent.cpp libuv.cpp loop.cpp schedulers.cpp)
target_link_libraries(loop_bench PRIVATE
  loopcheck::checking benchmark::benchmark_main PkgConfig::libuv ${libevent} ${libev})
# The two define the same macros.
set_source_files_properties(libevent.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
