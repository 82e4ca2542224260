#pragma once

#include <bit>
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
  PushCount,    // the number
  PushNumber,   // the number is the node's
  PushString,   // symbol
  Pop,
  Duplicate,

  Load,             // slot: -> value
  Store,            // slot: value -> value
  Initialize,       // slot: value ->
  Overwrite,        // slot: value -> ; starts a new variable that no closure shares yet
  LoadCaptured,     // capture: -> value
  StoreCaptured,    // capture: value -> value
  LoadGlobal,       // symbol: -> value
  LoadGlobalIfAny,  // symbol: -> value, or undefined
  StoreGlobal,      // symbol: value -> value
  RejectConstantStore,
  CoerceThis,        // this -> object
  BindThis,          // slot: object -> object
  BindCapturedThis,  // capture: object -> object
  PushNewTarget,

  GetMember,    // symbol: object -> value
  GetMethod,    // symbol: object -> value object
  GetIndex,     // object key -> value
  SetIndex,     // value object key -> value
  DeleteIndex,  // object key -> true
  GetSuper,     // this home key -> value
  PrototypeOf,  // object -> prototype
  ToKey,        // value -> string or symbol
  Swap,
  NewArray,
  Append,  // array value -> array
  NewObject,
  Define,              // definition: object key value -> object
  SetPrototype,        // object value -> object
  DefineAll,           // object source -> object
  NewClosure,          // function
  RequireCoercible,    // value -> value
  CopyRest,            // object keys -> object without them
  NewPrivateName,      // symbol
  MakeClass,           // parent constructor -> constructor prototype
  AddElement,          // definition: constructor key value -> constructor
  InitializeElements,  // whether the static ones: object constructor -> object

  OpenIteration,  // iterable -> iteration
  OpenAsyncIteration,
  OpenKeys,
  Step,           // address: iteration -> value, or it jumps at the end
  Skip,           // iteration ->
  AppendRest,     // array iteration -> array
  CallNext,       // iteration -> result
  Unpack,         // address: iteration result -> value, or it jumps at the end
  CallReturn,     // address: iteration -> result, or it jumps if there is nothing to call
  RequireResult,  // result -> result
  Delegate,       // address: value iteration resumption -> result, or -> value and it jumps
  RejectDelegation,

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

  Call,             // count: callee this arguments... -> result
  CallSpread,       // callee this array -> result
  Construct,        // count: constructor target arguments... -> result; undefined stands for itself
  ConstructSpread,  // constructor target array -> result
  Return,
  Throw,
  DropOperands,    // anything... value -> value
  Await,           // rule: value -> value
  AwaitReturned,   // value -> value resumption
  StartGenerator,  // -> value resumption
  Yield,           // whether to wrap it in a result: value -> value resumption
  Resume,          // address: value resumption -> value; jumps for next, and throws for throw
  Import,          // symbol: -> module
  ExpectClick,     // function that gives the target -> ; the time is the node's
};

/// How a frame is to go on after `await` or `yield`.
enum class Resumption : std::uint8_t { Next, Throw, Return };

/// How a member of an object literal or a class is defined.
struct Definition {
  static Definition from_bits(std::uint32_t bits) {
    return std::bit_cast<Definition>(static_cast<std::uint8_t>(bits));
  }
  std::uint32_t bits() const { return std::bit_cast<std::uint8_t>(*this); }

  std::uint8_t is_getter : 1 = 0;
  std::uint8_t is_setter : 1 = 0;
  std::uint8_t is_hidden : 1 = 0;
  /// The value is a function that takes its name from the key.
  std::uint8_t names_function : 1 = 0;
  std::uint8_t is_field : 1 = 0;
  std::uint8_t is_static : 3 = 0;
};

inline constexpr std::uint32_t kNoHandler = UINT32_MAX;

struct Instruction {
  Instruction(Opcode what, std::uint32_t with, NodeId source)
      : code(what), operand(with), node(source) {}

  Opcode code;
  std::uint32_t operand;
  NodeId node;
  /// Where a throw from this instruction is caught within its function.
  std::uint32_t handler = kNoHandler;
};

/// Where a new closure finds a variable: in a slot of the frame that makes it, or among that
/// frame's own captures.
struct Capture {
  bool from_slot;
  std::uint32_t index;
  Symbol name;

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
  bool is_generator = false;
  bool is_constructor = false;
  bool is_class = false;
  bool is_derived = false;
  bool is_strict = false;
  bool has_rest = false;
  /// A call then starts with that object on the stack.
  bool has_arguments = false;
  /// Outside strict code, that object and the parameters are the same variables.
  bool maps_arguments = false;
  /// A rest parameter counts as one.
  std::uint32_t parameter_count = 0;
  std::uint32_t length = 0;
  std::uint32_t slot_count = 0;
  /// An upper bound on the values that expressions stack above the slots.
  std::uint32_t operand_count = 0;
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  std::uint32_t first_capture = 0;
  std::uint32_t capture_count = 0;
};

/// A global's name, an import or a click: what the program expects of its host.
struct HostUse {
  NodeId node;
  /// The access, if a property of the global is read by name.
  NodeId member = Program::kEmpty;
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
  /// A generated program has none.
  bool has_positions = false;
  std::vector<Instruction> code;
  /// The first is the script.
  std::vector<FunctionCode> functions;
  std::vector<Capture> captures;
  std::vector<HostUse> host_uses;
  /// Of the globals and properties that the program assigns to.
  std::vector<Symbol> assigned_names;
  /// Filled in by the host.
  std::vector<ApiUse> api_uses;
};

/// Throws InputError for a clash of declarations and the like. It does not check the globals.
Executable compile_unit(const Program& program, Entry entry);

}  // namespace loopcheck
