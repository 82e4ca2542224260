#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <iterator>

#include "model/input_error.hpp"

namespace loopcheck {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;
using Utf16 = boost::locale::utf::utf_traits<char16_t>;
using boost::locale::utf::is_valid_codepoint;

constexpr char32_t kReplacement = 0xFFFD;

double parse_radix(std::string_view digits, int radix) {
  double value = 0;
  for (const char& digit : digits) {
    int weight = 0;
    if (std::from_chars(&digit, &digit + 1, weight, radix).ec != std::errc{}) return kNaN;
    value = value * radix + weight;
  }
  return value;
}

}  // namespace

std::u16string decode_text_file(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError({1, 1}, "the file is in UTF-16; save it as UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::u16string text;
  text.reserve(bytes.size());
  Position position{1, 1};
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    if (*next >= ' ' && *next <= '~') {
      text += static_cast<char16_t>(*next++);
      ++position.column;
      continue;
    }
    char32_t code_point = Utf8::decode(next, bytes.end());
    if (code_point == 0) {
      throw InputError(position,
                       "found a NUL byte, so this is a binary file; give a UTF-8 text file");
    }
    if (!is_valid_codepoint(code_point)) {
      throw InputError(position, "the file is binary or not in UTF-8; save it as UTF-8 text");
    }
    if (code_point == '\r') {
      if (next != bytes.end() && *next == '\n') ++next;
      code_point = '\n';
    }
    position = code_point == '\n' ? Position{position.line + 1, 1}
                                  : Position{position.line, position.column + 1};
    append_code_point(text, code_point);
  }
  return text;
}

void append_utf8(std::string& out, std::u16string_view text) {
  for (std::size_t index = 0; index < text.size();) {
    if (text[index] < 0x80) {
      out += static_cast<char>(text[index++]);
      continue;
    }
    const std::u16string_view units = code_point_at(text, index);
    const auto* next = units.begin();
    const char32_t code_point = Utf16::decode(next, units.end());
    Utf8::encode(is_valid_codepoint(code_point) ? code_point : kReplacement,
                 std::back_inserter(out));
    index += units.size();
  }
}

std::string to_utf8(std::u16string_view text) {
  if (std::ranges::all_of(text, [](char16_t unit) { return unit < 0x80; }))
    return {text.begin(), text.end()};
  std::string out;
  append_utf8(out, text);
  return out;
}

std::u16string to_utf16(std::string_view text) {
  std::u16string out;
  for (const auto* next = text.begin(); next != text.end();) {
    const char32_t code_point = Utf8::decode(next, text.end());
    append_code_point(out, is_valid_codepoint(code_point) ? code_point : kReplacement);
  }
  return out;
}

void append_code_point(std::u16string& out, char32_t code_point) {
  Utf16::encode(code_point, std::back_inserter(out));
}

std::u16string_view code_point_at(std::u16string_view text, std::size_t index) {
  const bool paired = is_lead_surrogate(text[index]) && index + 1 < text.size() &&
                      is_trail_surrogate(text[index + 1]);
  return text.substr(index, paired ? 2 : 1);
}

bool is_space(char16_t unit) {
  if (unit < 0x80) return unit == ' ' || (unit >= '\t' && unit <= '\r');
  constexpr std::u16string_view kWide = u"\u00A0\u1680\u2028\u2029\u202F\u205F\u3000\uFEFF";
  return (unit >= 0x2000 && unit <= 0x200A) || kWide.find(unit) != std::u16string_view::npos;
}

bool is_identifier_part(char16_t unit) {
  if (unit < 0x80)
    return ((unit | 0x20) >= 'a' && (unit | 0x20) <= 'z') || (unit >= '0' && unit <= '9') ||
           unit == '_' || unit == '$';
  // The blocks that hold letters. Typographic quotes, dashes, symbols and emoji fall between.
  constexpr std::array<std::pair<char16_t, char16_t>, 7> kLetters{{{0xC0, 0xD6},
                                                                   {0xD8, 0xF6},
                                                                   {0xF8, 0x167F},
                                                                   {0x1681, 0x1FFF},
                                                                   {0x3041, 0x31FF},
                                                                   {0x3400, 0xD7FF},
                                                                   {0xF900, 0xFDFB}}};
  return std::ranges::any_of(
      kLetters, [unit](auto block) { return unit >= block.first && unit <= block.second; });
}

bool is_identifier_name(std::u16string_view text) {
  return !text.empty() && text[0] >= '$' && (text[0] < '0' || text[0] > '9') &&
         std::ranges::all_of(text, is_identifier_part);
}

std::u16string_view trim(std::u16string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::size_t display_width(std::u16string_view text) {
  return text.size() + static_cast<std::size_t>(std::ranges::count_if(text, [](char16_t unit) {
           return (unit >= 0x2E80 && unit <= 0xD7A3) || (unit >= 0xFF01 && unit <= 0xFF60);
         }));
}

std::string digest_of_text(std::string_view text) {
  std::uint64_t digest = 0xCBF29CE484222325;
  for (const char byte : text) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}", digest);
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string number_to_string(double number) {
  if (std::isnan(number)) return "NaN";
  if (number < 0) return "-" + number_to_string(-number);
  if (std::isinf(number)) return "Infinity";
  if (number < 1e15 && number == std::trunc(number)) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  // The shortest digits that round-trip, as d.ddde±x, laid out again by JavaScript's rules.
  std::array<char, 32> buffer{};
  std::to_chars(buffer.data(), &buffer.back(), number, std::chars_format::scientific);
  std::string digits = buffer.data();
  const int exponent = std::stoi(digits.substr(digits.find('e') + 1));
  digits.erase(digits.find('e'));
  if (exponent < -6 || exponent >= 21) return fmt::format("{}e{:+}", digits, exponent);
  std::erase(digits, '.');
  if (exponent < 0) return "0." + std::string(-exponent - 1, '0') + digits;
  const auto whole = static_cast<std::size_t>(exponent) + 1;
  if (digits.size() <= whole) return digits.append(whole - digits.size(), '0');
  return digits.insert(whole, ".");
}

double string_to_number(std::u16string_view text) {
  const std::string literal = to_utf8(trim(text));
  if (literal.empty()) return 0;
  if (literal.size() > 2 && literal[0] == '0') {
    const std::string_view digits = std::string_view(literal).substr(2);
    switch (std::tolower(static_cast<unsigned char>(literal[1]))) {
      case 'x': return parse_radix(digits, 16);
      case 'o': return parse_radix(digits, 8);
      case 'b': return parse_radix(digits, 2);
      default: break;
    }
  }
  // strtod also reads "inf", "nan" and signed hexadecimal, which JavaScript does not.
  const bool infinity = literal == "Infinity" || literal == "+Infinity" || literal == "-Infinity";
  if (!infinity && literal.find_first_not_of("0123456789+-.eE") != std::string::npos) return kNaN;
  char* end = nullptr;
  const double value = std::strtod(literal.c_str(), &end);
  return *end == '\0' ? value : kNaN;
}

}  // namespace loopcheck
