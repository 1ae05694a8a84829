#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/result.h"
#include "base/time.h"

namespace na {

struct Command {
  std::vector<std::string> arguments;            ///< The first is the program, looked up on PATH.
  std::map<std::string, std::string> variables;  ///< Added to this process's environment.
};

/// A child that cannot outlive its owner: the destructor kills it, and so does the kernel when the
/// thread that started it ends.
class Process {
 public:
  enum class Terminal : std::uint8_t {
    kNone,       ///< It has a process group of its own, and no input.
    kShared,     ///< It stays in our process group, so it may use the terminal and gets Ctrl-C.
    kWithInput,  ///< The same, and it reads our stdin.
  };

  /// The child's stdout and stderr go to the given descriptors.
  static Result<Process> start(const Command& command, int stdout_to, int stderr_to,
                               Terminal terminal = Terminal::kNone);
  /// The child's output is appended to `log`.
  static Result<Process> start(const Command& command, const std::filesystem::path& log);

  Process(Process&& other) noexcept;
  Process& operator=(Process&& other) noexcept;
  ~Process();

  pid_t id() const { return id_; }
  void signal(int number) const;

  /// The exit code (128 + N after signal N), or nothing if it still runs after `timeout`.
  std::optional<int> wait(Duration timeout, const std::stop_token& stop = {});

 private:
  explicit Process(pid_t id) : id_(id) {}

  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

struct Finished {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// Runs a command to its end. Fails only if it cannot start, times out or is stopped.
Result<Finished> run(const Command& command, Duration timeout, const std::stop_token& stop = {});

/// Runs a command that may show a code or ask for a password, and returns its stdout. It writes to
/// our stderr, and has no time limit. Any exit code but 0 is an Error.
Result<std::string> run_login(const Command& command, bool with_input, const std::stop_token& stop);

}  // namespace na
