#include "forecast/hub/remote.h"

#include <atomic>
#include <thread>

#include "base/backoff.h"
#include "base/text.h"
#include "http/url.h"

namespace na::hub {
namespace {

constexpr std::uint64_t kLargestFile = 4ULL << 30U;
constexpr int kMostRetries = 4;
constexpr int kMostMoves = 5;
constexpr int kPartialContent = 206;
constexpr int kMethodNotAllowed = 405;
constexpr int kRangeNotSatisfiable = 416;
constexpr int kNotImplemented = 501;

class Retries {
 public:
  explicit Retries(Duration first_delay) : backoff_(first_delay, 30s) {}

  /// Waits, and says whether to try again.
  bool after(const Error& error, const std::stop_token& stop) {
    const int status = error.status;
    const bool may_pass = status == 0 || status == 408 || status == 429 || status >= 500;
    return may_pass && used_++ < kMostRetries && sleep_for(backoff_.next(), stop);
  }

 private:
  Backoff backoff_;
  int used_ = 0;
};

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const auto size = parse_integer(text);
  return size && *size >= 0 ? std::optional<std::uint64_t>(*size) : std::nullopt;
}

/// A renamed model redirects within the hub, and only its new place describes it.
bool has_moved(const http::Response& head) {
  const std::string location = head.header("location");
  return !head.ok() && location.starts_with('/') && !location.starts_with("//") &&
         !head.headers.contains("x-linked-etag") && !head.headers.contains("x-linked-size");
}

/// The hub redirects to where the bytes are, and describes them in headers of its own.
RemoteFile read_description(RemoteFile file, const http::Response& head) {
  const auto own = [&](const std::string& name) { return head.ok() ? head.header(name) : ""; };
  file.size = parse_size(head.header("x-linked-size"));
  if (!file.size) file.size = parse_size(own("content-length"));
  file.checksum = Checksum::from_etag(head.header("x-linked-etag"));
  // A plain web server's tag may look like a checksum without being one.
  if (!file.checksum && head.headers.contains("x-repo-commit")) {
    file.checksum = Checksum::from_etag(own("etag"));
  }
  file.version = fmt::format("{} {} {} {} {}", file.url, file.size.value_or(0), own("etag"),
                             own("last-modified"), head.header("x-repo-commit"));
  return file;
}

/// Readies the file for a body: a server may ignore the range and send everything.
Result<> line_up(const http::Response& head, File& partial) {
  if (head.status != kPartialContent) return partial.clear();
  const std::string range = head.header("content-range");
  if (range.starts_with(fmt::format("bytes {}-", partial.size()))) return {};
  NA_TRY(partial.clear());  // The next download then needs no range.
  return fail("the server sent the wrong range, {}", excerpt(range));
}

Result<> store(std::string_view piece, const RemoteFile& file, File& partial) {
  const std::uint64_t limit = std::min(file.size.value_or(kLargestFile), kLargestFile);
  if (partial.size() + piece.size() <= limit) return partial.append(piece);
  NA_TRY(partial.clear());
  return fail("the server sent more than {} bytes", limit);
}

}  // namespace

/// A download may take any time, so only silence ends it.
Result<http::Response> Remote::send(http::Request request) {
  std::stop_source abort;
  const std::stop_callback forward(stop_, [&] { abort.request_stop(); });
  std::atomic<Duration> last_heard = uptime();
  const std::jthread watchdog([&](const std::stop_token& done) {
    while (sleep_for(options_.stall_timeout / 4, done)) {
      if (uptime() - last_heard.load() > options_.stall_timeout) abort.request_stop();
    }
  });
  request.on_body = [&, read = request.on_body](const auto& head, std::string_view piece) {
    last_heard = uptime();
    return read(head, piece);
  };
  request.timeout = 0s;
  request.compressed = false;  // Sizes and ranges have to count the file's own bytes.
  // libcurl does not pass it on when it is redirected to another host.
  if (!options_.token.empty()) request.headers["Authorization"] = "Bearer " + options_.token;

  auto response = client_.send(request, abort.get_token());
  if (stop_.stop_requested()) return fail("the download was stopped");
  if (!response && abort.stop_requested()) {
    return fail("the server sent nothing for {}", format_duration(options_.stall_timeout));
  }
  if (!response || response->status < (request.follow_redirects ? 300 : 400)) return response;
  const int status = response->status;
  return std::unexpected(Error{fmt::format("the server answered {}", status), status});
}

Result<http::Response> Remote::head(const std::string& url) {
  http::Request request{.method = "HEAD", .url = url};
  request.on_body = [](const http::Response&, std::string_view) { return false; };
  for (Retries retries(options_.first_retry_delay);;) {
    auto response = send(request);
    if (response) return response;
    const int status = response.error().status;
    if (request.method == "HEAD" && (status == kMethodNotAllowed || status == kNotImplemented)) {
      request.method = "GET";
    } else if (!retries.after(response.error(), stop_)) {
      return within(url, std::move(response));
    }
  }
}

Result<RemoteFile> Remote::describe(const std::string& base, const std::string& name) {
  std::string url = base + "/" + name;
  for (int moves = 0; moves < kMostMoves; ++moves) {
    const http::Response response = NA_TRY(head(url));
    if (!has_moved(response)) return read_description({name, url}, response);
    url = NA_TRY(http::Url::parse(base)).origin() + response.header("location");
  }
  return fail("{}/{}: too many redirects", base, name);
}

/// Failures that no retry would mend, such as a full disk, go to `stored`.
Result<> Remote::attempt(const RemoteFile& file, File& partial, Result<>& stored) {
  http::Request request{.url = file.url, .follow_redirects = true};
  if (partial.size() > 0) request.headers["Range"] = fmt::format("bytes={}-", partial.size());
  bool begun = false;
  request.on_body = [&](const http::Response& head, std::string_view piece) {
    if (!std::exchange(begun, true)) stored = line_up(head, partial);
    if (stored) stored = store(piece, file, partial);
    if (options_.on_progress) options_.on_progress({file.name, partial.size(), file.size});
    return stored.has_value();
  };
  const auto response = send(std::move(request));
  if (!response && response.error().status == kRangeNotSatisfiable && partial.size() > 0) {
    NA_TRY(partial.clear());
    return attempt(file, partial, stored);
  }
  if (!response) return std::unexpected(response.error());
  if (partial.size() < file.size.value_or(1)) {
    return fail("the download ended early, after {}", counted(partial.size(), "byte"));
  }
  return {};
}

Result<> Remote::complete(const RemoteFile& file, File& partial) {
  if (partial.size() == file.size) return {};
  Retries retries(options_.first_retry_delay);
  for (std::uint64_t furthest = partial.size();;) {
    Result<> stored;
    const Result<> fetched = attempt(file, partial, stored);
    if (!stored || fetched) return within(file.url, stored);
    if (partial.size() > furthest) {
      furthest = partial.size();
      retries = Retries(options_.first_retry_delay);
    }
    if (!retries.after(fetched.error(), stop_)) return within(file.url, fetched);
  }
}

}  // namespace na::hub
