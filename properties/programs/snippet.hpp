#pragma once

#include "model/syntax/program.hpp"

namespace loopcheck {

/// Adds a piece of JavaScript to a program, for forms that would be unreadable as calls of Builder.
/// It is one statement, or else an expression. `$0`, `$1` and so on stand for the given nodes, each
/// once. The text has to be a literal, since its tree is kept by its address.
NodeId add_snippet(Program& program, const char* text, std::initializer_list<NodeId> parts = {});

}  // namespace loopcheck
