#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/system.h"
#include "http/url.h"
#include "sources/prometheus/identity.h"

// Signing in to Amazon Managed Service for Prometheus.
namespace na::sources {

/// The region in a workspace's URL; nothing for any other URL.
std::optional<std::string> aws_region_of(const http::Url& url);

Result<std::string> parse_aws_region(const std::string& text);

using Variables = std::function<std::optional<std::string>(const char* name)>;

/// Signs with the first of these that is set up: keys in the environment, a web-identity token
/// (IRSA), the container endpoint (EKS Pod Identity), or the AWS CLI. It never asks the node's
/// metadata service itself.
std::shared_ptr<Identity> aws_identity(std::string region, Variables variables = environment);

}  // namespace na::sources
