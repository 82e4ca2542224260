#pragma once

#include "model/vm/blueprint.hpp"

// ECMAScript's built-in objects. Each is defined in the file of its subject under builtins/.
namespace loopcheck {

const Blueprint& object_constructor();
const Blueprint& object_prototype();
const Blueprint& reflect_namespace();

const Blueprint& function_constructor();
const Blueprint& function_prototype();
const Blueprint& async_function_prototype();
/// The own properties of any function that a program makes, and of a built-in one.
const Blueprint& closure_members();
const Blueprint& native_members();
Completion length_of_function(const Call& call);
Completion name_of_function(const Call& call);
/// The `constructor` of the prototype that is the receiver. It would compile text, so calling it is
/// refused.
Completion unusable_function_constructor(const Call& call);

const Blueprint& array_constructor();
const Blueprint& array_prototype();
const Blueprint& arguments_members();
/// `part` is "keys", "values" or "entries".
Object* new_array_iterator(Realm& realm, Value list, Symbol part);
const Blueprint& string_constructor();
const Blueprint& string_prototype();
const Blueprint& number_constructor();
const Blueprint& number_prototype();
const Blueprint& boolean_constructor();
const Blueprint& boolean_prototype();
const Blueprint& math_namespace();
const Library& numbers_library();
const Blueprint& symbol_constructor();
const Blueprint& symbol_prototype();
const Blueprint& json_namespace();
void add_collection_constructors(Blueprint& global);

const Blueprint& iterator_prototype();
const Blueprint& generator_function_prototype();
const Blueprint& generator_prototype();
const Blueprint& async_iterator_prototype();
const Blueprint& async_generator_function_prototype();
const Blueprint& async_generator_prototype();

const Blueprint& promise_constructor();
const Blueprint& promise_prototype();
Completion combine_promises(const Call& call);

/// By the name of the constructor.
Intrinsic error_prototype_of(Symbol type);
void add_error_constructors(Blueprint& global);

/// All of the above that have a global name.
void add_language_globals(Blueprint& global);

inline Completion return_self(const Call& call) { return {call.self}; }

}  // namespace loopcheck
