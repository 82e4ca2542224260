// Stands for a Node addon or a plugin: the loop has to link into a shared library.
#include <loopcheck/timers.hpp>

void sleep_briefly() {
  loopcheck::Loop loop;
  loopcheck::sleep_for(loop, std::chrono::milliseconds(1));
  loop.run();
}
