#include "engines/process.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/version.hpp>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <map>
#include <span>
#include <sstream>
#include <thread>

#define BOOST_POSIX_HAS_VFORK 1
// Boost 1.86 moved these, and 1.88 dropped the old names.
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/group.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/posix.hpp>
#include <boost/process/v1/search_path.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/group.hpp>
#include <boost/process/io.hpp>
#include <boost/process/posix.hpp>
#include <boost/process/search_path.hpp>
namespace bp = boost::process;
#endif

namespace loopcheck::engines {
namespace {

namespace fs = std::filesystem;

constexpr std::array kPrivateFolders{
    "HOME",          "TMPDIR",         "XDG_CONFIG_HOME", "XDG_CACHE_HOME",
    "XDG_DATA_HOME", "XDG_STATE_HOME", "DENO_DIR",        "BUN_INSTALL_CACHE_DIR"};
constexpr std::array<std::pair<const char*, const char*>, 7> kQuietSettings{
    {{"NO_COLOR", "1"},
     {"DO_NOT_TRACK", "1"},
     {"DENO_NO_UPDATE_CHECK", "1"},
     {"BUN_RUNTIME_TRANSPILER_CACHE_PATH", "0"},
     {"MOZ_CRASHREPORTER_DISABLE", "1"},
     {"NO_UPDATE_NOTIFIER", "1"},
     {"npm_config_update_notifier", "false"}}};

// Boost's own environment reads past the end of a short entry when it looks for a long name.
std::vector<std::string> environment_for(const ScratchFolder& folder) {
  std::map<std::string, std::string> values(kQuietSettings.begin(), kQuietSettings.end());
  for (const char* variable : kPrivateFolders) values[variable] = folder.path().string();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      values.try_emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  // No program needs certificates, and reading them doubles the time that Node takes to start.
  for (const char* variable : {"FORCE_COLOR", "NODE_COMPILE_CACHE", "NODE_EXTRA_CA_CERTS"})
    values.erase(variable);
  std::vector<std::string> settings;
  settings.reserve(values.size());
  for (const auto& [variable, value] : values)
    settings.push_back(fmt::format("{}={}", variable, value));
  return settings;
}

std::string read_end_of(const fs::path& path, std::uintmax_t most) {
  const std::uintmax_t size = fs::file_size(path);
  std::string text(std::min(size, most), '\0');
  std::ifstream(path, std::ios::binary)
      .seekg(static_cast<std::streamoff>(size - text.size()))
      .read(text.data(), std::ssize(text));
  return text;
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "loopcheck-XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  path_ = name;
}

// A browser's helpers can still be writing for a moment after they were killed.
ScratchFolder::~ScratchFolder() {
  std::error_code error;
  for (int attempt = 0; attempt < 50; ++attempt) {
    fs::remove_all(path_, error);
    if (!error) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view text) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
  return file;
}

struct Child::Handles {
  bp::group group;
  bp::child child;
  std::ifstream output;
};

Child::Child(const Command& command, const ScratchFolder& folder)
    : folder_(folder), handles_(std::make_unique<Handles>()) {
  std::vector<std::string> settings = environment_for(folder);
  std::vector<char*> environment(settings.size() + 1);
  std::ranges::transform(settings, environment.begin(),
                         [](std::string& one) { return one.data(); });
  const std::string output = folder.write("stdout", "");
  const std::string errors = folder.write("stderr", "");
  // A plain fork would copy the page tables of all the programs that are waiting.
  handles_->child = bp::child(
      bp::exe = command[0], bp::args = Command(command.begin() + 1, command.end()),
      (bp::std_in < bp::null), (bp::std_out > output), (bp::std_err > errors),
      bp::extend::on_setup([&](auto& executor) { executor.env = environment.data(); }),
      handles_->group, bp::posix::use_vfork, bp::extend::on_exec_setup([](auto& /*executor*/) {
        // Even if this process is killed, the child does not outlive it.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        const rlimit no_core_file{};
        setrlimit(RLIMIT_CORE, &no_core_file);
      }));
  handles_->output.open(output, std::ios::binary);
}

Child::~Child() {
  std::error_code ignored;
  handles_->group.terminate(ignored);
  handles_->child.wait(ignored);
}

std::optional<int> Child::status() {
  if (handles_->child.running()) return std::nullopt;
  return handles_->child.native_exit_code();
}

std::uintmax_t Child::bytes_printed() const {
  return fs::file_size(folder_.path() / "stdout") + fs::file_size(folder_.path() / "stderr");
}

std::string Child::read_output() {
  std::array<char, 1 << 16> block;
  handles_->output.clear();
  return {block.data(),
          static_cast<std::size_t>(handles_->output.read(block.data(), block.size()).gcount())};
}

std::string Child::errors() const { return read_end_of(folder_.path() / "stderr", 1 << 16); }

Finished run_to_end(const Command& command, const ScratchFolder& folder, const Watch& watch) {
  using std::chrono::steady_clock;
  Child child(command, folder);
  Finished finished;
  for (auto deadline = steady_clock::now() + watch.patience;
       !finished.status && !finished.ran_away && steady_clock::now() < deadline;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    finished.status = child.status();
    if (watch.interrupted != nullptr && *watch.interrupted) throw Interrupted{};
    while (!finished.ran_away) {
      finished.ran_away = child.bytes_printed() > watch.most_bytes;
      const std::string output = watch.on_output ? child.read_output() : "";
      if (output.empty()) break;
      const Pace pace = watch.on_output(output);
      if (pace == Pace::Advanced) deadline = steady_clock::now() + watch.later_patience;
      finished.ran_away |= pace == Pace::Runaway;
    }
  }
  if (finished.ran_away) finished.status.reset();
  finished.errors = child.errors();
  return finished;
}

Command split_words(const std::string& text) {
  Command words;
  std::istringstream in(text);
  for (std::string word; in >> std::quoted(word);) words.push_back(word);
  return words;
}

Command fill_in(Command command, std::string_view placeholder, const std::string& value) {
  for (std::string& word : std::span(command).subspan(1)) {
    for (std::size_t at = word.find(placeholder); at != std::string::npos;
         at = word.find(placeholder, at + value.size())) {
      word.replace(at, placeholder.size(), value);
    }
  }
  return command;
}

std::optional<fs::path> find_program(const std::string& name) {
  const fs::path path = name.find('/') != std::string::npos ? name : bp::search_path(name).string();
  if (!fs::is_regular_file(path) || access(path.c_str(), X_OK) != 0) return std::nullopt;
  return fs::absolute(path);
}

}  // namespace loopcheck::engines
