#include "properties/campaign/source_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>

#include "model/syntax/parse.hpp"
#include "model/text.hpp"

namespace loopcheck {

namespace fs = std::filesystem;

void fail_on(const std::string& path, std::string_view action) {
  throw UsageError(fmt::format("{}: error: cannot {} it: {}", path, action,
                               std::generic_category().message(errno)));
}

SourceFile SourceFile::read(const std::string& path, std::size_t most_bytes) {
  std::ifstream file;
  if (path != "-") {
    if (std::filesystem::is_directory(path))
      throw UsageError(path + ": error: this is a folder; name a file in it");
    file.open(path, std::ios::binary);
    if (!file) fail_on(path, "read");
  }
  SourceFile source{path == "-" ? "<stdin>" : path, {}};
  std::istream& in = path == "-" ? std::cin : file;
  std::array<char, 1 << 16> block{};
  while (in.read(block.data(), block.size()).gcount() > 0) {
    source.bytes.append(block.data(), static_cast<std::size_t>(in.gcount()));
    if (source.bytes.size() > most_bytes) {
      throw UsageError(fmt::format("{}: error: the file is over the size limit of {} MiB",
                                   source.name, most_bytes >> 20));
    }
  }
  if (in.bad() || (path == "-" && std::ferror(stdin) != 0)) fail_on(path, "read");
  return source;
}

std::string SourceFile::annotate(Position position, std::string_view message) const {
  if (position.line == 0) return fmt::format("{}: {}", name, message);
  std::string heading =
      fmt::format("{}:{}:{}: {}", name, position.line, std::max(position.column, 1U), message);
  std::u16string text;
  try {
    text = decode_text_file(bytes);
  } catch (const InputError&) {
    return heading;
  }
  std::u16string_view line = text;
  for (std::uint32_t number = 1; number < position.line; ++number)
    line.remove_prefix(line.find(u'\n') + 1);
  line = line.substr(0, line.find(u'\n'));

  // A long line is cut to the part around the mark.
  constexpr std::size_t kContext = 60;
  std::size_t mark = 0;
  for (std::uint32_t column = 1; column < position.column && mark < line.size(); ++column)
    mark += code_point_at(line, mark).size();
  const std::size_t start = mark - std::min(mark, kContext);
  std::u16string shown(line.substr(start, 2 * kContext));
  std::ranges::replace(shown, u'\t', u' ');
  std::string excerpt = fmt::format("\n{:5} | {}", position.line, printable(to_utf8(shown)));
  if (position.column != 0)
    excerpt += fmt::format("\n      | {:{}}^", "", display_width(shown.substr(0, mark - start)));
  return heading.insert(std::min(heading.find('\n'), heading.size()), excerpt);
}

LoadedProgram::LoadedProgram(const ProgramOptions& options)
    : LoadedProgram(SourceFile::read(options.file, kMaxSourceBytes), options) {}

LoadedProgram::LoadedProgram(SourceFile file, const ProgramOptions& options)
    : source(std::move(file)) {
  source.checked([&] {
    program = parse(source.bytes);
    directives = read_directives(source.bytes);
    executable = compile(program, options.file.ends_with(".mjs") ? Entry::Module : Entry::Script);
    std::optional<Profile> chosen = options.profile ? options.profile : directives.profile;
    if (!chosen) chosen = profile_decided_by_names(executable);
    profile_is_a_guess = !chosen;
    profile = chosen.value_or(options.usual_profile);
    require_profile(executable, profile);
  });
}

void LoadedProgram::require_known_profile() const {
  if (!profile_is_a_guess) return;
  throw UsageError(source.name +
                   ": error: the program's names do not say which host ran it; add --profile node, "
                   "browser or ecmascript");
}

void LoadedProgram::require_supported(const Run& run) const {
  if (run.ending == Ending::Refused)
    throw UsageError(source.annotate(run.position, "error: " + printable(run.message)));
}

void LoadedProgram::explain_ending(const Run& run) const {
  if (!run.message.empty()) fmt::print(stderr, "{}\n", source.annotate(run.position, run.message));
}

std::vector<fs::path> programs_below(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory() &&
        (entry.path().extension() == ".js" || entry.path().extension() == ".mjs"))
      files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> cases_in(const std::vector<fs::path>& paths) {
  std::vector<fs::path> cases;
  for (const fs::path& path : paths) {
    const std::vector<fs::path> files =
        fs::is_directory(path) ? programs_below(path) : std::vector{path};
    if (files.empty())
      throw UsageError(path.string() + ": error: there is no .js or .mjs file in this folder");
    cases.insert(cases.end(), files.begin(), files.end());
  }
  return cases;
}

std::string printable(std::string_view text) {
  std::u16string shown;
  for (const char16_t unit : to_utf16(text)) {
    const bool is_control = (unit < ' ' && unit != '\n' && unit != '\t') ||
                            (unit >= 0x7F && unit < 0xA0) || unit >= 0xFFFE;
    shown += is_control ? to_utf16(fmt::format("\\u{:04x}", static_cast<unsigned>(unit)))
                        : std::u16string(1, unit);
  }
  return to_utf8(shown);
}

}  // namespace loopcheck
