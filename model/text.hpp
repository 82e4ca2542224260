#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

// JavaScript strings are UTF-16, and files and output are UTF-8.
namespace loopcheck {

/// Decodes a file: drops a byte-order mark and turns CRLF and CR into LF.
/// Throws InputError at the first byte that is not text.
std::u16string decode_text_file(std::string_view bytes);

/// An unpaired surrogate becomes U+FFFD, as it does on Node's stdout.
void append_utf8(std::string& out, std::u16string_view text);
std::string to_utf8(std::u16string_view text);
std::u16string to_utf16(std::string_view text);
void append_code_point(std::u16string& out, char32_t code_point);

constexpr bool is_lead_surrogate(char16_t unit) { return (unit & 0xFC00) == 0xD800; }
constexpr bool is_trail_surrogate(char16_t unit) { return (unit & 0xFC00) == 0xDC00; }
/// The code point that starts at `index`, as one or two units.
std::u16string_view code_point_at(std::u16string_view text, std::size_t index);

/// ECMA-262 WhiteSpace and LineTerminator.
bool is_space(char16_t unit);
bool is_identifier_part(char16_t unit);
bool is_identifier_name(std::u16string_view text);
std::u16string_view trim(std::u16string_view text);

/// Columns on a terminal, near enough: CJK characters and emoji take two.
std::size_t display_width(std::u16string_view text);

/// A final newline ends the last line and does not start another.
std::vector<std::string> split_lines(std::string_view text);

/// Sixteen hex digits of FNV-1a, which unlike std::hash is the same everywhere.
std::string digest_of_text(std::string_view text);

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// ECMA-262 Number::toString.
std::string number_to_string(double number);
/// ECMA-262 StringToNumber.
double string_to_number(std::u16string_view text);

}  // namespace loopcheck
