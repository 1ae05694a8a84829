#include "base/process.h"

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

namespace na {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }
  Result<std::string> content() const {
    return read_file(fmt::format("/proc/self/fd/{}", number_));
  }

 private:
  int number_;
};

Result<std::string> find_program(const std::string& name) {
  if (name.contains('/')) {
    if (access(name.c_str(), X_OK) == 0) return name;
    return fail("cannot run {}: {}", name, last_system_error());
  }
  const std::string path = environment("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const std::string_view folder : split(path, ':')) {
    std::string candidate = fmt::format("{}/{}", folder, name);
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return fail("cannot run {}: not found on PATH", name);
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!command.variables.contains(std::string(split(*entry, '=').front()))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : command.variables) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between fork and exec, so it must not allocate or lock.
void prepare_child(pid_t parent, int stdout_to, int stderr_to, Process::Terminal terminal) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);  // The parent died before the line above took effect.
  // Ctrl-C then reaches the owner alone, which cleans up.
  if (terminal == Process::Terminal::kNone) setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (terminal != Process::Terminal::kWithInput)
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(stdout_to, STDOUT_FILENO);
  dup2(stderr_to, STDERR_FILENO);
}

}  // namespace

Result<Process> Process::start(const Command& command, int stdout_to, int stderr_to,
                               Terminal terminal) {
  const std::string program = NA_TRY(find_program(command.arguments.at(0)));
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = environment_of(command);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(variables);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) return fail("cannot run {}: {}", program, last_system_error());
  if (child > 0) return Process(child);
  prepare_child(parent, stdout_to, stderr_to, terminal);
  execve(program.c_str(), argv.data(), envp.data());
  _exit(127);
}

Result<Process> Process::start(const Command& command, const std::filesystem::path& log) {
  const Descriptor file(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (file.number() < 0) return fail("cannot write {}: {}", log.string(), last_system_error());
  return start(command, file.number(), file.number());
}

Process::Process(Process&& other) noexcept
    : id_(std::exchange(other.id_, 0)), exit_code_(other.exit_code_) {}

Process& Process::operator=(Process&& other) noexcept {
  std::swap(id_, other.id_);
  std::swap(exit_code_, other.exit_code_);
  return *this;
}

Process::~Process() {
  if (id_ == 0 || exit_code_) return;
  kill(-id_, SIGKILL);  // Its own children too.
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_ != 0 && !exit_code_) kill(id_, number);
}

std::optional<int> Process::wait(Duration timeout, const std::stop_token& stop) {
  const Duration deadline = uptime() + timeout;
  while (!exit_code_) {
    int status = 0;
    if (waitpid(id_, &status, WNOHANG) == id_) {
      exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (uptime() >= deadline || !sleep_for(5ms, stop)) {
      break;
    }
  }
  return exit_code_;
}

Result<Finished> run(const Command& command, Duration timeout, const std::stop_token& stop) {
  // Files in memory, unlike pipes, never fill up and block the child.
  const Descriptor out(memfd_create("stdout", MFD_CLOEXEC));
  const Descriptor err(memfd_create("stderr", MFD_CLOEXEC));
  Process process = NA_TRY(Process::start(command, out.number(), err.number()));
  const std::optional<int> exit_code = process.wait(timeout, stop);
  if (!exit_code) {
    return fail("{} did not finish within {}", command.arguments.front(), format_duration(timeout));
  }
  Finished finished{*exit_code};
  finished.out = NA_TRY(out.content());
  finished.err = NA_TRY(err.content());
  return finished;
}

Result<std::string> run_login(const Command& command, bool with_input,
                              const std::stop_token& stop) {
  using enum Process::Terminal;
  const Descriptor out(memfd_create("stdout", MFD_CLOEXEC));
  Process process = NA_TRY(
      Process::start(command, out.number(), STDERR_FILENO, with_input ? kWithInput : kShared));
  const std::optional<int> exit_code = process.wait(365 * kDay, stop);
  if (!exit_code) return fail("stopping");
  if (*exit_code != 0) return fail("{} exited with {}", command.arguments.front(), *exit_code);
  return out.content();
}

}  // namespace na
