#include <fmt/format.h>

#include "model/hosts/host_state.hpp"
#include "model/run.hpp"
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

class HostCheck {
 public:
  explicit HostCheck(Executable& executable) : out_(executable), program_(*executable.program) {
    std::ranges::sort(out_.assigned_names);
  }

  void check(HostUse use) {
    const Node& node = program_[use.node];
    if (node.kind != Kind::Identifier)
      return note(use.node, node.kind == Kind::Click ? kInBrowser : kInNode);
    const Member* global = global_members().find(program_.symbols, node.name);
    if (global == nullptr) return check_own_global(use.node);
    if (out_.entry == Entry::Module &&
        (node.name == "require"_name || node.name == "__filename"_name))
      throw InputError(node.position,
                       fmt::format("an ES module has no `{}`; use import, or name the file .js",
                                   text(use.node)));
    note(use.node, ProfileSet::of_bits(global->hosts));
    if (use.member != Program::kEmpty && global->intrinsic != nullptr)
      check_member(use, global->intrinsic);
  }

 private:
  std::string text(NodeId id) const { return to_utf8(program_.text(id)); }
  bool is_assigned(NodeId id) const {
    return std::ranges::binary_search(out_.assigned_names, program_[id].name);
  }
  void note(NodeId id, ProfileSet profiles) {
    if ((profiles & kEverywhere) != kEverywhere) out_.api_uses.push_back({id, profiles});
  }

  void check_own_global(NodeId id) const {
    if (global_members().is_lacking(program_.text(id)))
      refuse(program_[id].position, "the global `" + text(id) + "`",
             "declare a variable with let, or see docs/language.md");
    if (is_assigned(id)) return;
    throw InputError(program_[id].position,
                     fmt::format("unknown global `{}`; declare it, or see docs/language.md for the "
                                 "globals that loopcheck has",
                                 text(id)));
  }

  // Catches `Math.random` even where it is never reached.
  void check_member(HostUse use, Intrinsic holder) {
    bool is_refused = false;
    for (; holder != nullptr; holder = holder().parent) {
      if (const Member* member = holder().find(program_.symbols, program_[use.member].name))
        return note(use.member, ProfileSet::of_bits(member->hosts));
      is_refused |= holder().is_closed || holder().is_lacking(program_.text(use.member));
    }
    if (is_refused && !is_assigned(use.member))
      refuse(program_[use.member].position,
             fmt::format("`{}.{}`", text(use.node), text(use.member)), kSeeTheManual);
  }

  Executable& out_;
  const Program& program_;
};

}  // namespace

Executable compile(const Program& program, Entry entry) {
  Executable executable = compile_unit(program, entry);
  HostCheck host(executable);
  for (const HostUse use : executable.host_uses) host.check(use);
  return executable;
}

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
