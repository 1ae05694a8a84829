#include "http/client.h"

#include <array>

#include <curl/curl.h>
#include <netdb.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

namespace na::http {
namespace {

constexpr Duration kConnectTimeout = 10s;
constexpr size_t kLargestErrorBody = 1U << 20U;

using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

void append(List& list, const std::string& entry) {
  list.reset(curl_slist_append(list.release(), entry.c_str()));
}

HeaderList all_headers(const Request& request) {
  HeaderList headers(request.headers.begin(), request.headers.end());
  headers.append_range(request.more_headers);
  return headers;
}

/// libcurl's built-in default points into the environment that it was built for.
const std::string& system_ca_file() {
  static const std::string path = environment("SSL_CERT_FILE").value_or([] {
    for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",
                             "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
      if (access(file, R_OK) == 0) return file;
    }
    return "";
  }());
  return path;
}

/// One request and its answer, on a libcurl easy handle.
class Exchange {
 public:
  explicit Exchange(const Request& request) : request_(request) {
    set_message();
    set_route();
    set_tls();
    if (request.aws) set_signing(*request.aws);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_HEADERFUNCTION, &Exchange::on_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &Exchange::on_body);
    set(CURLOPT_WRITEDATA, this);
  }

  CURL* handle() const { return easy_.get(); }

  Result<Response> finish(CURLcode code) {
    if (code == CURLE_OK || ended_by_reader_) return std::move(response_);
    if (refusal_) return std::unexpected(*refusal_);
    return fail(kind_of(code), "{}",
                printable(error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)));
  }

 private:
  ErrorKind kind_of(CURLcode code) const {
    if (code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR || code == CURLE_PARTIAL_FILE)
      return ErrorKind::kCutOff;
    // A timeout while connecting says nothing about the request.
    long sent = 0;
    curl_easy_getinfo(handle(), CURLINFO_REQUEST_SIZE, &sent);
    return code == CURLE_OPERATION_TIMEDOUT && sent > 0 ? ErrorKind::kTimeout : ErrorKind::kOther;
  }

  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void set_pem(CURLoption option, const std::string& pem) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_COPY};
    if (!pem.empty()) set(option, &blob);
  }

  void set_message() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_USERAGENT, fmt::format("neural-autoscaler/{}", version()).c_str());
    if (request_.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (request_.method != "GET") {
      set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
    if (request_.compressed) set(CURLOPT_ACCEPT_ENCODING, "gzip");
    append(headers_, "Expect:");
    for (const auto& [name, value] : all_headers(request_)) {
      append(headers_, fmt::format("{}: {}", name, value));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void set_signing(const AwsSigning& aws) {
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:{}", aws.region, aws.service).c_str());
    set(CURLOPT_USERNAME, aws.access_key.c_str());
    set(CURLOPT_PASSWORD, aws.secret_key.c_str());
  }

  void set_route() {
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_FOLLOWLOCATION, request_.follow_redirects ? 1L : 0L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, kConnectTimeout.count());
    set(CURLOPT_TIMEOUT_MS, request_.timeout.count());
    set(CURLOPT_OPENSOCKETFUNCTION, &Exchange::on_open_socket);
    set(CURLOPT_OPENSOCKETDATA, this);
    if (request_.proxy) set(CURLOPT_PROXY, request_.proxy->c_str());
    if (!request_.connect_to.empty()) append(connect_to_, "::" + request_.connect_to);
    set(CURLOPT_CONNECT_TO, connect_to_.get());
  }

  void set_tls() {
    const Tls& tls = request_.tls;
    if (!tls.ca.empty()) {
      set_pem(CURLOPT_CAINFO_BLOB, tls.ca);
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    } else if (!system_ca_file().empty()) {
      set(CURLOPT_CAINFO, system_ca_file().c_str());
    }
    set_pem(CURLOPT_SSLCERT_BLOB, tls.certificate);
    set_pem(CURLOPT_SSLKEY_BLOB, tls.key);
    set(CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
  }

  static curl_socket_t on_open_socket(Exchange* self, curlsocktype /*purpose*/, curl_sockaddr* to) {
    std::array<char, NI_MAXHOST> address{};
    const bool numeric = getnameinfo(&to->addr, to->addrlen, address.data(), address.size(),
                                     nullptr, 0, NI_NUMERICHOST) == 0;
    if (self->request_.may_connect && !(numeric && self->request_.may_connect(address.data()))) {
      self->refusal_ = fail("the address {} is not allowed", address.data()).error();
      return CURL_SOCKET_BAD;
    }
    return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
  }

  static size_t on_header(char* data, size_t /*one*/, size_t size, Exchange* self) {
    const std::string_view line(data, size);
    if (line.starts_with("HTTP/")) {  // Redirects and proxies each bring a head of their own.
      long status = 0;
      curl_easy_getinfo(self->handle(), CURLINFO_RESPONSE_CODE, &status);
      self->response_ = {.status = static_cast<int>(status)};
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      self->response_.headers[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return size;
  }

  static size_t on_body(char* data, size_t /*one*/, size_t size, Exchange* self) {
    return self->receive({data, size}) ? size : CURL_WRITEFUNC_ERROR;
  }

  bool receive(std::string_view piece) {
    if (request_.on_body && response_.ok()) {
      ended_by_reader_ = !request_.on_body(response_, piece);
      return !ended_by_reader_;
    }
    const size_t limit = response_.ok() ? request_.max_body : kLargestErrorBody;
    if (response_.body.size() + piece.size() > limit) {
      refusal_ =
          fail(ErrorKind::kTooLarge, "the reply is larger than {} MiB", limit >> 20U).error();
      return false;
    }
    response_.body += piece;
    return true;
  }

  const Request& request_;
  Response response_;
  std::optional<Error> refusal_;
  bool ended_by_reader_ = false;
  std::array<char, CURL_ERROR_SIZE> error_{};
  List headers_{nullptr, curl_slist_free_all};
  List connect_to_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

/// A multi handle: it keeps connections open, and unlike an easy handle it can be woken.
struct Client::Connections {
  Result<Response> perform(const Request& request, const std::stop_token& stop) const {
    Exchange exchange(request);
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi.get()); });
    curl_multi_add_handle(multi.get(), exchange.handle());
    int running = 1;
    while (!stop.stop_requested() && curl_multi_perform(multi.get(), &running) == CURLM_OK &&
           running > 0) {
      curl_multi_poll(multi.get(), nullptr, 0, 10'000, nullptr);
    }
    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi.get(), &queued);
    const CURLcode code = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi.get(), exchange.handle());
    return exchange.finish(code);
  }

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(),
                                                              curl_multi_cleanup};
};

Client::Client() {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_ALL);
}
Client::~Client() = default;

std::unique_ptr<Client::Connections> Client::borrow() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<Connections>();
  auto connections = std::move(idle_.back());
  idle_.pop_back();
  return connections;
}

Result<Response> Client::send(const Request& request, const std::stop_token& stop) {
  for (const auto& [name, value] : all_headers(request)) {
    if ((name + value).find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      return fail("the header {} holds a line break", excerpt(name));
    }
  }
  auto connections = borrow();
  auto response = connections->perform(request, stop);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(connections));
  return response;
}

}  // namespace na::http
