#include <fmt/core.h>

#include "model/compiler/executable.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

/// Whether the program uses a method of Node's timers or ports without defining one of that name.
bool uses_node_method(const Program& program) {
  const std::vector<NodeId> nodes = program.walk(program.root);
  for (const Symbol method :
       {"ref"_name, "unref"_name, "hasRef"_name, "refresh"_name, "on"_name, "once"_name}) {
    const auto is_first_child_of = [&](Kind parent, Kind first) {
      return std::ranges::any_of(nodes, [&](NodeId id) {
        if (program[id].kind != parent) return false;
        const Node& node = program[program.child(id, 0)];
        return node.kind == first && node.name == method;
      });
    };
    if (is_first_child_of(Kind::Call, Kind::Member) &&
        !is_first_child_of(Kind::Property, Kind::String) &&
        !is_first_child_of(Kind::Assign, Kind::Member)) {
      return true;
    }
  }
  return false;
}

std::string describe_use(const Program& program, NodeId id) {
  if (program[id].kind == Kind::Click) return "a user's click";
  if (program[id].kind == Kind::Import) return "`import`";
  return "`" + to_utf8(program.text(id)) + "`";
}

}  // namespace

void require_profile(const Executable& executable, Profile profile) {
  for (const ApiUse& use : executable.api_uses) {
    if (use.profiles.has(profile)) continue;
    const Profile other =
        *std::ranges::find_if(kProfiles, [&](Profile each) { return use.profiles.has(each); });
    throw InputError(
        (*executable.program)[use.node].position,
        fmt::format("{} is not in the {} profile; remove it, or use --profile {}",
                    describe_use(*executable.program, use.node), name_of(profile), name_of(other)));
  }
}

std::optional<Profile> profile_decided_by_names(const Executable& executable) {
  const auto rules_out = [&](Profile profile) {
    return std::ranges::any_of(executable.api_uses,
                               [&](const ApiUse& use) { return !use.profiles.has(profile); });
  };
  if (std::ranges::count(executable.api_uses, kInCpp, &ApiUse::profiles) > 0) return Profile::Cpp;
  if (rules_out(Profile::Browser)) return Profile::Node;
  if (rules_out(Profile::Node)) return Profile::Browser;
  if (uses_node_method(*executable.program)) return Profile::Node;
  return std::nullopt;
}

}  // namespace loopcheck
