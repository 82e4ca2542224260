#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/profile.hpp"
#include "model/syntax/program.hpp"

namespace loopcheck {

/// Instructions for a stack machine. Comments give the operand, then the stack before and after.
enum class Opcode : std::uint8_t {
  PushUndefined,
  PushNull,
  PushHole,
  PushBoolean,  // 0 or 1
  PushNumber,   // the number is the node's
  PushString,   // symbol
  Pop,
  Duplicate,

  Load,           // slot: -> value
  Store,          // slot: value -> value
  Initialize,     // slot: value ->
  Overwrite,      // slot: value -> ; starts a new variable that no closure shares yet
  LoadCaptured,   // capture: -> value
  StoreCaptured,  // capture: value -> value
  LoadGlobal,     // symbol: -> value
  StoreGlobal,    // symbol: value -> value
  RejectConstantStore,
  RequireReceiver,  // this -> this

  GetMember,    // symbol: object -> value
  GetIndex,     // object key -> value
  SetIndex,     // value object key -> value
  DeleteIndex,  // object key -> true
  Swap,
  NewArray,
  Append,     // array value -> array
  AppendAll,  // array iterable -> array
  NewObject,
  Define,       // object key value -> object
  DefineAll,    // object source -> object
  NewClosure,   // function
  ToList,       // iterable -> array
  Element,      // index: array -> array element
  RestFrom,     // index: array -> array rest
  NextElement,  // slot of an array, followed by its index: -> element true, or -> false

  Unary,      // operator
  Binary,     // operator
  Stringify,  // value -> string

  Jump,               // address
  JumpIfFalse,        // address: condition ->
  JumpIfTrue,         // address: condition ->
  JumpIfDefined,      // address: value -> value if it jumps, else ->
  JumpIfNotNullish,   // address: value -> value if it jumps, else ->
  SkipIfNullish,      // address: value -> undefined if it jumps, else -> value
  SkipCallIfNullish,  // address: callee this -> undefined if it jumps, else unchanged
  EnterFinally,       // address: -> return address
  LeaveFinally,       // return address ->

  Call,        // count: callee this arguments... -> result
  CallSpread,  // callee this array -> result
  Construct,   // count: constructor undefined arguments... -> result
  Return,
  Throw,
  Await,
  Import,       // symbol: -> module
  ExpectClick,  // function that gives the target -> ; the time is the node's
};

inline constexpr std::uint32_t kNoHandler = UINT32_MAX;

struct Instruction {
  Opcode code;
  std::uint32_t operand;
  NodeId node;
  /// Where a throw from this instruction is caught within its function.
  std::uint32_t handler;
};

/// Where a new closure finds a variable: in a slot of the frame that makes it, or among that
/// frame's own captures.
struct Capture {
  bool from_slot;
  std::uint32_t index;

  bool operator==(const Capture&) const = default;
};

/// A frame's slots are the callee, `this`, the parameters, and then the other variables.
inline constexpr std::uint32_t kCalleeSlot = 0;
inline constexpr std::uint32_t kThisSlot = 1;
inline constexpr std::uint32_t kFirstParameterSlot = 2;

struct FunctionCode {
  NodeId node = 0;
  Symbol name = {};
  bool is_async = false;
  bool has_rest = false;
  /// A rest parameter counts as one.
  std::uint32_t parameter_count = 0;
  std::uint32_t slot_count = 0;
  /// An upper bound on the values that expressions stack above the slots.
  std::uint32_t operand_count = 0;
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  std::uint32_t first_capture = 0;
  std::uint32_t capture_count = 0;
};

/// The use of a name that some profiles lack.
struct ApiUse {
  NodeId node;
  ProfileSet profiles;
};

/// A program compiled once to run many times. It refers to the program, which has to outlive it.
struct Executable {
  const Program* program = nullptr;
  Entry entry = Entry::Script;
  std::vector<Instruction> code;
  /// The first is the script.
  std::vector<FunctionCode> functions;
  std::vector<Capture> captures;
  std::vector<ApiUse> api_uses;
};

/// Throws InputError for an unknown global, a clash of declarations and the like.
Executable compile(const Program& program, Entry entry);
Executable compile(const Program&& program, Entry entry) = delete;

/// Throws InputError at the first name that the profile lacks.
void require_profile(const Executable& executable, Profile profile);

/// Node or browser, if the program uses a name that only one of the two has.
std::optional<Profile> profile_decided_by_names(const Executable& executable);

}  // namespace loopcheck
