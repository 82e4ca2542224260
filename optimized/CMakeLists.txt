loopcheck_library(loop
  browser_loop.cpp
  engine.cpp
  inbox.cpp
  loop.cpp
  loop_base.cpp
  node_loop.cpp
  node_loop_poll.cpp
  node_loop_timers.cpp
  tasks.cpp)
target_include_directories(loopcheck_loop PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(loopcheck_loop PUBLIC Threads::Threads)
