#include "model/vm/compiler/scopes.hpp"

#include <algorithm>

namespace loopcheck {
namespace {

// A repeated capture is harmless, so a short look back keeps resolution linear.
std::uint32_t find_or_add(std::vector<Capture>& captures, Capture capture) {
  constexpr std::ptrdiff_t kLookBack = 16;
  const auto found = std::find(captures.end() - std::min(kLookBack, std::ssize(captures)),
                               captures.end(), capture);
  const auto index = static_cast<std::uint32_t>(found - captures.begin());
  if (found == captures.end()) captures.push_back(capture);
  return index;
}

}  // namespace

void Scopes::enter_function() {
  if (depth_++ == functions_.size()) functions_.emplace_back();
  Function& function = functions_[depth_ - 1];
  function.slots_in_use = function.slot_count = kFirstParameterSlot;
  function.captures.clear();
  enter_block();
}

void Scopes::leave_function(FunctionCode& function, std::vector<Capture>& captures) {
  leave_block();
  const Function& left = functions_[--depth_];
  function.slot_count = left.slot_count;
  function.first_capture = static_cast<std::uint32_t>(captures.size());
  function.capture_count = static_cast<std::uint32_t>(left.captures.size());
  captures.insert(captures.end(), left.captures.begin(), left.captures.end());
}

void Scopes::enter_block() {
  blocks_.push_back({bindings_.size(), functions_[depth_ - 1].slots_in_use});
}

void Scopes::leave_block() {
  for (; bindings_.size() > blocks_.back().first_binding; bindings_.pop_back()) {
    innermost_[index_of(bindings_.back().name)] = bindings_.back().shadowed;
  }
  functions_[depth_ - 1].slots_in_use = blocks_.back().first_slot;
  blocks_.pop_back();
}

std::uint32_t Scopes::new_slot() {
  Function& function = functions_[depth_ - 1];
  function.slot_count = std::max(function.slot_count, function.slots_in_use + 1);
  return function.slots_in_use++;
}

void Scopes::bind(Symbol name, BindingKind kind, std::uint32_t slot) {
  std::uint32_t& innermost = innermost_[index_of(name)];
  bindings_.push_back({name, kind, slot, depth_, innermost});
  innermost = static_cast<std::uint32_t>(bindings_.size() - 1);
}

std::optional<BindingKind> Scopes::kind_in_this_block(Symbol name) const {
  const std::uint32_t innermost = innermost_[index_of(name)];
  if (innermost == kNone || innermost < blocks_.back().first_binding) return std::nullopt;
  return bindings_[innermost].kind;
}

std::optional<Variable> Scopes::resolve(Symbol name) {
  if (!is_bound(name)) return std::nullopt;
  const Binding& binding = bindings_[innermost_[index_of(name)]];
  Capture place{.from_slot = true, .index = binding.slot, .name = name};
  for (std::size_t depth = binding.function_depth; depth < depth_; ++depth) {
    place = {
        .from_slot = false, .index = find_or_add(functions_[depth].captures, place), .name = name};
  }
  return Variable{binding.kind, !place.from_slot, place.index};
}

}  // namespace loopcheck
