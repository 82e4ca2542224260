#pragma once

#include <string>

#include "model/vm/objects.hpp"

namespace loopcheck {

/// A value as Node's util.inspect shows it, except that an error has no stack.
std::u16string inspect(Realm& realm, Value value, int max_depth = 2);

/// For messages: never refuses, and keeps to the top level.
std::string describe_thrown(Realm& realm, Value value);

/// As JSON.stringify; nothing for a value that JSON has no form for.
std::optional<std::u16string> to_json(Realm& realm, Value value, std::u16string_view indent = {});

}  // namespace loopcheck
