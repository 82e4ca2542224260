#pragma once

#include <vector>

#include "model/runtime/objects.hpp"

namespace loopcheck {

inline constexpr const char* kSeeTheManual = "docs/language.md lists what is";

enum class Role : std::uint8_t {
  Function,
  /// Needs `new`.
  Constructor,
  /// Works with or without `new`.
  Factory,
  Namespace,
  Getter,
  Setter,
};

/// A global, or a member of a class or namespace. Built-ins are constant and shared by all runs.
struct Builtin {
  Class owner;
  Symbol name;
  Role role;
  ProfileSet profiles;
  NativeFunction function;
  /// The namespace of its own members, if it has any.
  Class members;
};

/// Adds built-ins to one owner, for some profiles.
class Members {
 public:
  Members(std::vector<Builtin>& all, Class owner, ProfileSet profiles = kEverywhere)
      : all_(all), owner_(owner), profiles_(profiles) {}

  Members& function(Symbol name, NativeFunction code) { return add(name, Role::Function, code); }
  Members& constructor(Symbol name, NativeFunction code, Class statics = Class::None) {
    return add(name, Role::Constructor, code, statics);
  }
  Members& factory(Symbol name, NativeFunction code, Class statics = Class::None) {
    return add(name, Role::Factory, code, statics);
  }
  Members& space(Symbol name, Class members) {
    return add(name, Role::Namespace, nullptr, members);
  }
  /// `members` is the class of the value, where that is always the same.
  Members& getter(Symbol name, NativeFunction code, Class members = Class::None) {
    return add(name, Role::Getter, code, members);
  }
  Members& setter(Symbol name, NativeFunction code) { return add(name, Role::Setter, code); }

 private:
  Members& add(Symbol name, Role role, NativeFunction code, Class members = Class::None) {
    all_.push_back({owner_, name, role, profiles_, code, members});
    return *this;
  }

  std::vector<Builtin>& all_;
  Class owner_;
  ProfileSet profiles_;
};

/// Both also look among inherited members.
const Builtin* find_builtin(Class owner, Symbol name);
const Builtin* find_setter(Class owner, Symbol name);
std::span<const Builtin> all_builtins();

// Each of these is in the file of its name under model/builtins/.
void add_array_builtins(std::vector<Builtin>& all);
void add_console_builtins(std::vector<Builtin>& all);
void add_cpp_builtins(std::vector<Builtin>& all);
void add_dom_builtins(std::vector<Builtin>& all);
void add_event_builtins(std::vector<Builtin>& all);
void add_json_builtins(std::vector<Builtin>& all);
void add_language_builtins(std::vector<Builtin>& all);
void add_node_builtins(std::vector<Builtin>& all);
void add_port_builtins(std::vector<Builtin>& all);
void add_promise_builtins(std::vector<Builtin>& all);
void add_timer_builtins(std::vector<Builtin>& all);
void add_window_builtins(std::vector<Builtin>& all);

}  // namespace loopcheck
