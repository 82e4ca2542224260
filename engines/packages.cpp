#include "engines/packages.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "properties/campaign/source_file.hpp"

namespace loopcheck::engines {
namespace {

namespace fs = std::filesystem;

/// For "sinon/lib/x" or "@jest/fake-timers", looked up from a folder as Node does.
void add_package(const fs::path& specifier, fs::path folder, std::set<std::string>& found) {
  if (specifier.empty() || specifier.is_absolute() || specifier.string().starts_with('.')) return;
  fs::path name = *specifier.begin();
  if (name.string().starts_with('@') && std::next(specifier.begin()) != specifier.end())
    name /= *std::next(specifier.begin());
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const auto manifest = nlohmann::json::parse(
        std::ifstream(folder / "node_modules" / name / "package.json"), nullptr, false);
    if (!manifest.is_object()) continue;
    found.insert(name.string() + " " + manifest.value("version", ""));
    return;
  }
}

void add_imports(std::string_view text, const fs::path& folder, std::set<std::string>& found) {
  for (const std::string_view opening :
       {"require(", "require.resolve(", "import(", "import ", "from "}) {
    for (std::size_t at = text.find(opening); at != std::string_view::npos;
         at = text.find(opening, at + 1)) {
      const std::string_view rest = text.substr(at + opening.size());
      if (rest.starts_with('"') || rest.starts_with('\''))
        add_package(rest.substr(1, rest.find(rest[0], 1) - 1), folder, found);
    }
  }
}

}  // namespace

std::map<std::string, std::string> scripts_of(const Command& command) {
  constexpr std::size_t kLargestScript = 1 << 16;
  std::map<std::string, std::string> scripts;
  for (const std::string& word : command) {
    if (word.ends_with("js") && word.find("node_modules") == std::string::npos &&
        fs::is_regular_file(word) && fs::file_size(word) <= kLargestScript)
      scripts[word] = SourceFile::read(word, kLargestScript).bytes;
  }
  return scripts;
}

std::vector<std::string> packages_behind(const Launch& launch) {
  std::set<std::string> found;
  add_imports(launch.preload.text, launch.preload.path.parent_path(), found);
  for (const std::string& word : launch.transform) {
    std::error_code no_file;
    const std::string path = fs::canonical(word, no_file);
    constexpr std::string_view kModules = "/node_modules/";
    if (const std::size_t at = path.rfind(kModules); at != std::string::npos)
      add_package(path.substr(at + kModules.size()), path.substr(0, at), found);
  }
  for (const auto& [name, text] : scripts_of(launch.transform))
    add_imports(text, fs::absolute(name).parent_path(), found);
  return {found.begin(), found.end()};
}

}  // namespace loopcheck::engines
