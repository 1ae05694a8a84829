#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>

#include "forecast/hub/checksum.h"
#include "forecast/hub/pull.h"
#include "http/server.h"
#include "unit/chronos/fixtures.h"

namespace na::hub::fixtures {

using chronos::fixtures::error_of;
using chronos::fixtures::must;

/// A hub on loopback that answers as the real one does: the config at once, tagged with its Git
/// blob id, and the weights by a redirect to storage.
class HubPull : public testing::Test {
 protected:
  HubPull() {
    for (int line = 0; line < 50'000; ++line) weights += std::to_string(line);
    options.endpoint = fmt::format("http://127.0.0.1:{}", server_.port());
    options.first_retry_delay = 1ms;
  }

  Result<std::vector<PulledFile>> run(const std::stop_token& stop = {}) const {
    return pull(source, folder, options, stop);
  }

  std::vector<std::string> listing() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  void expect_checkpoint() const {
    EXPECT_THAT(listing(), testing::UnorderedElementsAre("config.json", "model.safetensors"));
    EXPECT_EQ(must(read_file(folder / "config.json")), config);
    EXPECT_TRUE(must(read_file(folder / "model.safetensors")) == weights);
  }

  /// The server cuts the range out of a 206 itself.
  static http::Response ranged(const http::Incoming& request, const std::string& body) {
    return {request.headers.contains("range") ? 206 : 200, body};
  }

  chronos::fixtures::Scratch scratch;
  std::filesystem::path folder = scratch / "models/model";
  Source source{"some/model"};
  Options options;

  std::string weights;
  std::string config = "hello\n";
  std::string revision = "main";
  std::string authorization;
  bool offers_checksums = true;
  bool answers_head = true;
  http::Server::Handler storage;        ///< If set, answers for the weights' bytes.
  std::stop_token hold_first_download;  ///< If set, that one gets no answer until it is stopped.

  std::atomic<bool> held = false;
  std::vector<std::string> ranges;  ///< The Range header of each request to storage.

 private:
  static std::string header(const http::Incoming& request, const std::string& name) {
    return request.headers.contains(name) ? request.headers.at(name) : "";
  }

  http::Response serve_storage(const http::Incoming& request) {
    if (hold_first_download.stop_possible() && !held.exchange(true)) {
      sleep_for(1h, hold_first_download);
      return {.status = 500};
    }
    const std::scoped_lock lock(mutex_);
    ranges.push_back(header(request, "range"));
    return storage ? storage(request) : ranged(request, weights);
  }

  http::Response serve(const http::Incoming& request) {
    if (header(request, "authorization") != authorization) return {.status = 401};
    if (request.path == "/storage") return serve_storage(request);
    if (request.method == "HEAD" && !answers_head) return {.status = 501};
    if (request.path.starts_with("/old/")) {
      return {307, "", {{"location", chronos::fixtures::replaced(request.path, "old", "some")}}};
    }
    const std::string base = "/some/model/resolve/" + revision;
    http::Response response{.status = 404};
    if (request.path == base + "/config.json") {
      response = {200, config, {{"etag", "\"ce013625030ba8dba906f756967f9e9ca394464a\""}}};
      if (offers_checksums) response.headers["x-repo-commit"] = "abc123";
    } else if (request.path == base + "/model.safetensors") {
      response = {302, "Found", {{"location", "/storage"}}};
      response.headers["x-linked-size"] = std::to_string(weights.size());
      if (offers_checksums) response.headers["x-linked-etag"] = '"' + sha256(weights) + '"';
    }
    return response;
  }

  std::mutex mutex_;
  http::Server server_ =
      must(http::Server::start({}, [this](const auto& request) { return serve(request); }));
};

}  // namespace na::hub::fixtures
