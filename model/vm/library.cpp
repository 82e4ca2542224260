#include "model/vm/library.hpp"

#include "model/syntax/parse.hpp"
#include "model/text.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {

Library::Library(std::string_view source, Intrinsic helpers)
    : program(parse("(function (members, internal) { 'use strict';" + std::string(source) + "})")),
      executable(compile_unit(program, Entry::Script)),
      internal(helpers) {}

Object& exports_of(Realm& realm, const Library& library) {
  Object& exports = realm.intrinsic(library.exports);
  if (!exports.entries().empty()) return exports;
  // The first function is the script, and the second is all that it holds.
  const Executable& unit = library.executable;
  realm.call(realm.new_closure(unit, unit.functions[1], nullptr), {},
             {&exports, &realm.intrinsic(library.internal)});
  return exports;
}

const Blueprint& library_helpers() {
  static const Blueprint blueprint =
      Blueprint(nullptr)
          .method("refuse", 2,
                  [](const Call& call) -> Completion {
                    call.realm.refuse(to_utf8(to_text(call.realm, call[0])),
                                      to_utf8(to_text(call.realm, call[1])));
                  })
          .method("error", 2,
                  [](const Call& call) {
                    const std::string message = to_utf8(to_text(call.realm, call[1]));
                    return Completion{
                        call.realm.engine_error(call.realm.intern(call[0].string()), message)};
                  })
          .computed("iterator",
                    [](const Call& /*call*/) { return Completion{"Symbol.iterator"_name}; })
          .computed("asyncIterator",
                    [](const Call& /*call*/) { return Completion{"Symbol.asyncIterator"_name}; })
          .method("isConstructor", 1,
                  [](const Call& call) { return Completion{is_constructor(call[0])}; });
  return blueprint;
}

}  // namespace loopcheck
