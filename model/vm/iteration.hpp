#pragma once

#include "model/vm/operations.hpp"

// ECMA-262's iterator records, and the operations on them.
namespace loopcheck {

struct Iteration : Object {
  static constexpr Brand kBrand{};
  Iteration() : Object(nullptr, kBrand) {}

  Value iterator;
  Value next;
  /// Once it is set, the iterator is not to be closed.
  bool is_done = false;
  /// Stands in for the iterator of an array, while nobody could tell.
  const Array* array = nullptr;
  std::size_t index = 0;
};

Iteration& open_iteration(Realm& realm, Value iterable);
Iteration& open_async_iteration(Realm& realm, Value iterable);
/// Over the keys of `for...in`.
Iteration& open_keys(Realm& realm, Value object);
/// Gives it a real iterator, for one who calls the methods by hand.
void use_iterator(Realm& realm, Iteration& iteration);

/// Nothing at the end.
std::optional<Value> step(Realm& realm, Iteration& iteration);
/// The second half of a step.
std::optional<Value> unpack(Realm& realm, Iteration& iteration, Value result);
Value require_result(Realm& realm, Value result);
/// Calls `return`, if there is one and the iteration is not done.
std::optional<Value> call_return(Realm& realm, Iteration& iteration);
/// For when something else has thrown, which takes the place of what this throws.
void close_quietly(Realm& realm, Iteration& iteration);
Object* new_result(Realm& realm, Value value, bool is_done);

template <class Use>
void for_each_item(Realm& realm, Value iterable, Use use) {
  Iteration& iteration = open_iteration(realm, iterable);
  try {
    while (const std::optional<Value> item = step(realm, iteration)) use(*item);
  } catch (const Thrown&) {
    close_quietly(realm, iteration);
    throw;
  }
}

Array& to_list(Realm& realm, Value iterable);

/// Makes the object that a call of a generator function returns.
Coroutine& new_generator(Realm& realm, const Closure& function);
/// Goes on with a frame whose `await` is over.
void resume_after_await(Realm& realm, Coroutine& coroutine, Completion outcome);

}  // namespace loopcheck
