#include <gtest/gtest.h>

#include "model/case_file.hpp"
#include "model/run.hpp"
#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

/// "line:column: message", or empty if the source is accepted.
std::string refusal_of(const std::string& source, Profile profile = Profile::Browser) {
  try {
    const Program program = parse(source);
    require_profile(compile(program, Entry::Script), profile);
    read_directives(source);
    return {};
  } catch (const InputError& error) {
    return std::to_string(error.position.line) + ":" + std::to_string(error.position.column) +
           ": " + error.what();
  }
}

TEST(Printer, KeepsTheMeaningOfAwkwardSyntax) {
  for (const char* source :
       {"(a + b) * c - (d - e);\n", "(-a) ** b ** c;\n", "(a ** b) ** c;\n", "- -a + + +b;\n",
        "(a || b) ?? c;\n", "(a, b) ? (c, d) : e = f;\n", "(() => {})();\n",
        "(function () {}());\n", "({}.a);\n", "x = () => ({ a });\n", "(a?.b).c;\n",
        "a?.[0]?.(1);\n", "new (f())();\n", "(1).toFixed();\n", "[, a, ,] = b;\n",
        "`\\`${a}\\${`;\n", "\"\\u0000\\n\\ud800😀\";\n", "if (a) if (b); else {} else c;\n",
        "x = { \"a-b\": 1, [c]: 2, async d() {}, ...e };\n"}) {
    const Program program = parse(source);
    EXPECT_EQ(print(program), source);
    EXPECT_TRUE(parse(print(program)) == program) << source;
  }
}

TEST(Parser, InsertsSemicolonsAsJavaScriptDoes) {
  EXPECT_TRUE(parse("a\n++b\nfunction f() { return\n1 }") ==
              parse("a; ++b; function f() { return; 1; }"));
  EXPECT_TRUE(parse("a\n(b)\n[c]") == parse("a(b)[c];"));
  EXPECT_FALSE(parse("a + b") == parse("a - b"));
}

TEST(Parser, ReadsFilesAsPeopleSaveThem) {
  const Program clean = parse("// привет\nlet 名前 = `a\nb😀`;\n");
  EXPECT_TRUE(parse("\xEF\xBB\xBF// привет\r\nlet 名前 = `a\r\nb😀`") == clean);
  EXPECT_TRUE(parse("#!/usr/bin/env node\rlet\u00A0名前 = `a\rb😀`;") == clean);
}

TEST(Refusals, NameThePlaceAndTheConstruct) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"let a = 1;\nnew Proxy({}, {});", "2:5: unknown global `Proxy`"},
      {"function f(a, a = 1) {}", "1:15: "},
      {"class A { f() { this.#b; } }", "1:22: "},
      {"class A { constructor() { super(); } }", "1:27: "},
      {"for (;;) break nowhere;", "1:10: "},
      {"let r = /a/;", "1:9: a regular expression"},
      {"await 1;", "1:1: top-level `await`"},
      {"1n;", "1:1: BigInt"},
      {"'😀'; RegExp();", "1:6: unknown global `RegExp`"},
      {"if (false) Math.random();", "1:17: `Math.random`"},
      {"process.nextTick(f);\nfunction f() {}", "1:1: `process` is not in the browser profile"},
      {"import fs from 'fs';", "1:1: `import` needs an ES module"},
      {"let a; { var a; }", "1:5: `a` is already declared"},
      {"console.log(“a”);", "1:13: unexpected character `“`; use straight quotes"},
      {"f(1,\n  2", "2:4: syntax error"},
      {"'abc", "1:1: this string never ends"},
      {"const i\nof", "2:1: syntax error"},
      {"a ?? b || c", "1:3: syntax error"},
      {"x = { a = 1 };", "1:7: an object's property takes `:`"},
      {"// @click body", "1:1: write a click as"},
      {"\n// @rule no-such-rule", "2:1: unknown rule"},
      {"// @format 2", "1:1: this case is in format 2"},
      {"ab\n\xC3(", "2:1: the file is binary or not in UTF-8"},
      {"\xFF\xFEl", "1:1: the file is in UTF-16"},
  };
  for (const auto& [source, start] : cases)
    EXPECT_EQ(refusal_of(source).substr(0, start.size()), start);
}

TEST(Limits, DeepNestingIsRefusedAndNotAStackOverflow) {
  for (const char* opener : {"(", "[", "{", "x = ", "() => ", "!", "new ", "`${", "2 ** ",
                             "if (1) ", "1 ? 1 : ", "1 + ", "a."}) {
    EXPECT_NE(refusal_of(repeated(opener, 100'000)).find("limit"), std::string::npos) << opener;
  }
}

TEST(Limits, NestingUpToTheLimitWorks) {
  constexpr std::size_t kDepth = kMaxNesting - 5;
  for (const std::string& source :
       {repeated("[", kDepth) + repeated("]", kDepth), repeated("() => ", kDepth) + "1",
        "Promise.resolve()" + repeated(".then()", 2000)}) {
    EXPECT_EQ(refusal_of(source), "");
    EXPECT_TRUE(parse(print(parse(source))) == parse(source));
  }
}

TEST(Profiles, AreDecidedByFreeNamesAlone) {
  const auto decided = [](const char* source) {
    const Program program = parse(source);
    return profile_decided_by_names(compile(program, Entry::Script));
  };
  EXPECT_EQ(decided("setImmediate(f); function f() {}"), Profile::Node);
  EXPECT_EQ(decided("setTimeout(() => {}).unref();"), Profile::Node);
  EXPECT_EQ(decided("document.body;"), Profile::Browser);
  EXPECT_EQ(decided("const process = { refresh() {} }; process.refresh();"), std::nullopt);
}

TEST(CaseFiles, KeepEveryExpectedLine) {
  const Directives written{
      Profile::Node, {Rule::Drain}, {"plain", "", " padded ", "\"quoted\"", "tab\t", "*/ 😀"}, 1};
  const Directives read = read_directives(write_case("One line.\nAnother.", written, "f();\n"));
  EXPECT_EQ(read.profile, written.profile);
  EXPECT_EQ(read.rules, written.rules);
  EXPECT_EQ(read.expected, written.expected);
  EXPECT_EQ(read.exit_code, written.exit_code);
}

// The mutator and the shrinker can make these, though no text gives them.
TEST(EditedTrees, AnOptionalLinkOutsideItsChainIsRefused) {
  for (const char* source : {"let a; a?.b();", "let a; a?.(a?.());", "let a; a?.(() => a?.b);"}) {
    Program program = parse(source);
    EXPECT_NO_THROW(compile(program, Entry::Script)) << source;
    NodeId innermost = Program::kEmpty;
    for (const NodeId id : program.walk(program.root)) {
      if (program[id].kind == Kind::Chain) innermost = id;
    }
    program[innermost] = program[program.child(innermost, 0)];
    EXPECT_THROW(compile(program, Entry::Script), InputError) << source;
  }
}

TEST(Numbers, PrintAsInJavaScript) {
  EXPECT_EQ(number_to_string(1e21), "1e+21");
  EXPECT_EQ(number_to_string(1e20), "100000000000000000000");
  EXPECT_EQ(number_to_string(1.5e-7), "1.5e-7");
  EXPECT_EQ(number_to_string(0.000001), "0.000001");
  EXPECT_EQ(number_to_string(-12.5), "-12.5");
}

}  // namespace
}  // namespace loopcheck
