#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "http/client.h"
#include "http/url.h"
#include "sources/prometheus/errors.h"
#include "sources/prometheus/listed_server.h"
#include "sources/prometheus/reply_budget.h"

namespace na::sources {

/// Whether a server has refused Thanos's parameters. Copies share the answer.
using StrictServer = std::shared_ptr<std::atomic<bool>>;

struct Endpoint {
  http::Url url;
  http::Headers headers;
  http::Tls tls;
  std::vector<std::string> secrets;  ///< Struck from whatever the server says.
  StrictServer strict = std::make_shared<std::atomic<bool>>();
  std::shared_ptr<Identity> identity;
};

struct Stream {
  struct Point {
    Instant at;
    double value;
  };

  std::map<std::string, std::string, std::less<>> labels;
  std::vector<Point> points;

  std::string label(std::string_view name) const;
};
using Streams = std::vector<Stream>;

/// Inclusive at both ends.
struct Range {
  Instant start;
  Instant end;
  Duration step;

  std::int64_t points() const { return (end - start) / step + 1; }
};

/// Carries one call, such as "/api/v1/query", to a server.
using Transport =
    std::function<Result<http::Response>(std::string_view path, const http::Parameters&)>;

/// Asks Thanos for whole, deduplicated, raw data. Most other servers ignore those parameters;
/// one that refuses them, as Google's does, is asked again without.
Transport with_thanos_parameters(Transport inner,
                                 StrictServer strict = std::make_shared<std::atomic<bool>>());

/// It never connects to a link-local address, follows a redirect or uses a proxy. Replies
/// count toward `share`, if there is one, which must outlive the transport. An endpoint that
/// is listed in the connector, and has no header or certificate of its own, gets the listed
/// identity.
Transport direct_transport(Connector connector, Endpoint endpoint, std::stop_token stop,
                           ReplyBudget::Share* share = nullptr);

/// The query API of Prometheus and its relatives. A partial answer is an Error.
class PrometheusApi {
 public:
  explicit PrometheusApi(Transport transport, std::vector<std::string> secrets = {})
      : transport_(std::move(transport)), secrets_(std::move(secrets)) {}

  Result<Streams> instant(const std::string& query, Instant at) const;
  Result<Streams> range(const std::string& query, Range range) const;

 private:
  Result<Streams> ask(std::string_view path, const http::Parameters& parameters) const;

  Transport transport_;
  std::vector<std::string> secrets_;
};

Result<Streams> decode_reply(const http::Response& response,
                             const std::vector<std::string>& secrets);

}  // namespace na::sources
