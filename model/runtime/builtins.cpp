#include "model/runtime/builtins.hpp"

#include <array>

namespace loopcheck {
namespace {

Class base_of(Class type) {
  if (type == Class::Closure || type == Class::NativeClosure) return Class::Function;
  if (type == Class::Window) return Class::Global;
  return is_event_target(type) ? Class::EventTarget : Class::None;
}

class Registry {
 public:
  using Table = std::array<std::array<const Builtin*, kKnownNames.size()>, kClassCount>;

  Registry() {
    for (const auto add :
         {add_array_builtins, add_console_builtins, add_cpp_builtins, add_dom_builtins,
          add_event_builtins, add_json_builtins, add_language_builtins, add_node_builtins,
          add_port_builtins, add_promise_builtins, add_timer_builtins, add_window_builtins}) {
      add(all);
    }
    for (const Builtin& builtin : all) entry(builtin.owner, builtin) = &builtin;
    for (std::size_t index = 0; index < kClassCount; ++index) {
      const auto type = static_cast<Class>(index);
      for (const Builtin& builtin : all) {
        if (builtin.owner == base_of(type) && entry(type, builtin) == nullptr)
          entry(type, builtin) = &builtin;
      }
    }
  }

  static const Builtin* find(const Table& table, Class owner, Symbol name) {
    return is_known(name) ? table[static_cast<std::size_t>(owner)][index_of(name)] : nullptr;
  }

  std::vector<Builtin> all;
  Table readable{};
  Table writable{};

 private:
  const Builtin*& entry(Class owner, const Builtin& builtin) {
    Table& table = builtin.role == Role::Setter ? writable : readable;
    return table[static_cast<std::size_t>(owner)][index_of(builtin.name)];
  }
};

const Registry& registry() {
  static const Registry instance;
  return instance;
}

}  // namespace

const Builtin* find_builtin(Class owner, Symbol name) {
  return Registry::find(registry().readable, owner, name);
}
const Builtin* find_setter(Class owner, Symbol name) {
  return Registry::find(registry().writable, owner, name);
}
std::span<const Builtin> all_builtins() { return registry().all; }

}  // namespace loopcheck
