#include "kernels/codegen/cpu/compiler.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <set>
#include <sstream>
#include <thread>

#include "base/text.hpp"
#include "kernels/codegen/compiler_log.hpp"

namespace selvage::detail::codegen {

namespace {

#if defined(__powerpc__)
constexpr const char* native_flag = "-mcpu=native";
#else
constexpr const char* native_flag = "-march=native";
#endif

/// These come after the user's flags, since the bits depend on them. The start files could switch off
/// subnormals.
constexpr const char* fixed_flags =
    "-fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-builtin -fPIC -shared "
    "-nostartfiles -pipe -w";

void append_words(std::vector<std::string>& words, std::string_view text) {
  std::istringstream stream{std::string(text)};
  words.insert(words.end(), std::istream_iterator<std::string>(stream), {});
}

/// The lines of the first processor that say which instructions it has.
const std::string& processor_kind() {
  static const std::string kind = [] {
    const std::set<std::string> names = {"vendor_id", "cpu family", "model", "flags", "CPU implementer",
                                         "CPU part",  "Features",   "cpu",   "isa"};
    std::ifstream file("/proc/cpuinfo");
    std::string text;
    for (std::string line; std::getline(file, line) && !line.empty();) {
      if (names.contains(line.substr(0, line.find('\t')))) text += line + "\n";
    }
    return text;
  }();
  return kind;
}

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const std::string_view parent = environment("TMPDIR").empty() ? "/tmp" : environment("TMPDIR");
    std::string name = std::filesystem::absolute(parent) / "selvage-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      fail("no folder for the C compiler can be made in {}: {}", in_quotes(parent), std::strerror(errno));
    path = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

/// Starts a program with no shell, in a process group of its own. Its output goes to `log`, and its own
/// temporary files beside that.
pid_t spawn(std::vector<std::string> words, const std::filesystem::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::string folder = "TMPDIR=" + log.parent_path().string();
  std::vector<char*> variables = {folder.data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) fail("the C compiler {} cannot be started: {}", in_quotes(words[0]), std::strerror(error));
  return child;
}

/// Returns the child's status, or nothing if it had to be killed. A program that ignores SIGCHLD always gets
/// 0.
std::optional<int> wait_for_exit(pid_t child, double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      return {};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status;
}

}  // namespace

CCompiler::CCompiler() {
  const std::string_view flags = environment("SELVAGE_CFLAGS");
  const bool names_processor = (flags.find("-march=") != flags.npos || flags.find("-mcpu=") != flags.npos) &&
                               flags.find("native") == flags.npos;
  command_ = {std::string(environment("SELVAGE_CC").empty() ? "cc" : environment("SELVAGE_CC")), "-O3"};
  if (!names_processor) command_.emplace_back(native_flag);
  append_words(command_, flags);
  append_words(command_, fixed_flags);
  target_ = fmt::format("{}\n{}", fmt::join(command_, " "), names_processor ? "" : processor_kind());

  const std::string timeout(environment("SELVAGE_CC_TIMEOUT"));
  const char* const end = timeout.data() + timeout.size();
  if (!timeout.empty() &&
      (std::from_chars(timeout.data(), end, timeout_).ptr != end || !(timeout_ > 0 && timeout_ <= 1e6)))
    fail("SELVAGE_CC_TIMEOUT is {}; set it to a number of seconds above 0, up to a million",
         in_quotes(timeout));
}

std::string CCompiler::compile(const std::string& source) const {
  // A compiler that has hung once is not waited for again.
  static auto* const hung = new std::set<std::string>;
  const std::string name = in_quotes(command_[0]);
  if (hung->contains(target_)) fail("the C compiler {} did not finish in time before", name);

  const TemporaryFolder folder;
  const std::filesystem::path input = folder.path / "kernels.c";
  const std::filesystem::path output = folder.path / "kernels.so";
  if (!(std::ofstream(input) << source << std::flush))
    fail("the source cannot be written in {}: {}", in_quotes(folder.path.parent_path().string()),
         std::strerror(errno));
  std::vector<std::string> words = command_;
  words.insert(words.end(), {"-o", output, input, "-lm"});
  const double seconds = timeout_ > 0 ? timeout_ : 60 + static_cast<double>(source.size()) / 10000;
  const std::optional<int> status = wait_for_exit(spawn(words, folder.path / "log"), seconds);
  if (!status) {
    hung->insert(target_);
    fail("the C compiler {} did not finish in {:.3g} s; SELVAGE_CC_TIMEOUT sets that limit", name, seconds);
  }
  std::string library = contents_of(output);
  if (status == 0 && !library.empty()) return library;
  const std::string log = contents_of(folder.path / "log");
  fail("the C compiler {} failed{}{}", name, log.empty() ? "" : ": ", error_line(log));
}

}  // namespace selvage::detail::codegen
