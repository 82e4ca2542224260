#pragma once

#include "model/vm/operations.hpp"

// What object literals and classes do with their members.
namespace loopcheck {

void define_member(Realm& realm, Object& object, Symbol key, Value value, Definition how);

/// Sets up both prototype chains, and returns the prototype of instances. A class without
/// `extends` has a hole for its parent.
Object& link_class(Realm& realm, Closure& constructor, Value parent);
void add_class_element(Realm& realm, Closure& constructor, Symbol key, Value value, Definition how);
/// Gives an instance, or the class itself, its private methods and then its fields.
void initialize_elements(Realm& realm, Object& target, const Closure& constructor, bool statics);

}  // namespace loopcheck
