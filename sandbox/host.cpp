#include "sandbox/host.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <random>

#include <arpa/inet.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"

namespace na::sandbox {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "neural-autoscaler-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string tool(std::string_view name) { return fmt::format("{}/bin/{}", NA_ENV, name); }

std::string source_file(std::string_view relative_path) {
  return fmt::format("{}/{}", NA_SOURCE_DIR, relative_path);
}

int free_port() {
  constexpr unsigned kFirst = 12'000;
  constexpr unsigned kCount = 20'000;
  // Counting up, since an earlier caller's server may not be listening yet. Processes that share
  // a network start at different ports.
  static std::atomic<unsigned> next = std::random_device()() % kCount;
  while (true) {
    const auto port = static_cast<std::uint16_t>(kFirst + next++ % kCount);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_free =
        bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(probe);
    if (is_free) return port;
  }
}

Result<std::string> output_of(std::vector<std::string> arguments) {
  const std::string program = std::filesystem::path(arguments.front()).filename();
  Finished finished = NA_TRY(run({std::move(arguments)}, 2min));
  if (finished.exit_code != 0) return fail("{} failed: {}", program, finished.err);
  return std::move(finished.out);
}

bool wait_until(const std::function<bool()>& done, Duration timeout, const std::stop_token& stop) {
  const Duration deadline = uptime() + timeout;
  while (!done()) {
    if (uptime() > deadline || !sleep_for(50ms, stop)) return false;
  }
  return true;
}

bool isolate_network() {
  if (unshare(CLONE_NEWNET) != 0) {
    // Without root, a user namespace lends the right. Distributions that forbid this fail here.
    if (!output_of({"unshare", "--map-root-user", "--net", "true"})) return false;
    const std::string user = fmt::format("{0} {0} 1", getuid());
    const std::string group = fmt::format("{0} {0} 1", getgid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user;
    std::ofstream("/proc/self/gid_map") << group;
  }
  const int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  ifreq up{{"lo"}};
  up.ifr_flags = IFF_UP | IFF_LOOPBACK;
  ifreq alias{{"lo:0"}};
  const sockaddr_in address{AF_INET, 0, {inet_addr(std::string(kPrivateAddress).c_str())}};
  std::memcpy(&alias.ifr_addr, &address, sizeof address);
  const bool done =
      ioctl(control, SIOCSIFFLAGS, &up) == 0 && ioctl(control, SIOCSIFADDR, &alias) == 0;
  close(control);
  return done;
}

Consumption consumption_of(pid_t process) {
  const std::string status = read_file(fmt::format("/proc/{}/status", process)).value_or("");
  const auto mebibytes = [&](std::string_view field) {
    const size_t at = status.find(field);
    if (at == std::string::npos) return 0.0;
    const std::string_view value = trim(std::string_view(status).substr(at + field.size(), 20));
    return parse_double(split(value, ' ').front()).value_or(0) / 1024;
  };
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &used);
  return {static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9,
          mebibytes("VmRSS:"), mebibytes("VmHWM:")};
}

std::string tail_of(const std::filesystem::path& log) {
  constexpr size_t kShown = 3000;
  const std::string text = read_file(log).value_or("");
  return text.substr(text.size() - std::min(text.size(), kShown));
}

}  // namespace na::sandbox
