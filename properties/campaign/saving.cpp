#include "properties/campaign/saving.hpp"

#include <fmt/format.h>

#include <fstream>

#include "model/text.hpp"
#include "properties/campaign/source_file.hpp"

namespace loopcheck {
namespace {

namespace fs = std::filesystem;

bool is_free_for(const fs::path& path, std::string_view text) {
  if (!fs::exists(fs::symlink_status(path))) return true;
  return fs::is_regular_file(path) && fs::file_size(path) == text.size() &&
         SourceFile::read(path, text.size()).bytes == text;
}

}  // namespace

void write_file(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) fail_on(path.string(), "write");
}

std::optional<fs::path> save_case(const fs::path& stem, Entry entry,
                                  const std::function<std::string(const std::string&)>& text_for,
                                  std::optional<std::string_view> log) {
  try {
    for (int number = 1;; ++number) {
      const std::string base =
          number == 1 ? stem.string() : fmt::format("{}-{}", stem.string(), number);
      std::string path = base + (entry == Entry::Module ? ".mjs" : ".js");
      const std::string text = text_for(path);
      if (!is_free_for(path, text) || (log && !is_free_for(base + ".log", *log))) continue;
      write_file(path, text);
      if (log) write_file(base + ".log", *log);
      return path;
    }
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "loopcheck: the reproducer was not saved: {}\n", error.what());
    return std::nullopt;
  }
}

std::optional<fs::path> save_case(const fs::path& folder, const TestCase& test, Rule rule,
                                  std::string_view description) {
  const std::string text = as_corpus_case(test, rule, description);
  return save_case(folder / fmt::format("{}-{:.8}", name_of(rule), digest_of_text(text)),
                   test.entry,
                   [&](const std::string& /*path*/) -> const std::string& { return text; });
}

}  // namespace loopcheck
