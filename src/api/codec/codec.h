#pragma once

#include <string>

#include "api/codec/fields.h"
#include "base/result.h"
#include "json/view.h"

namespace na::api {

/// Fills in the described fields. Errors name the field by its path, starting at `path`.
Result<> decode_fields(json::View object, const std::string& path, const Describe& describe);

/// The described fields as JSON, without the absent ones.
std::string encode_fields(const Describe& describe);

/// An OpenAPI v3 schema of the described fields, as JSON.
std::string schema_of_fields(const Describe& describe);

template <class T>
Result<T> decode(json::View object, const std::string& path) {
  T value;
  NA_TRY(decode_fields(object, path, [&](Fields& fields) { describe(fields, value); }));
  return value;
}

template <class T>
std::string encode(T value) {
  return encode_fields([&](Fields& fields) { describe(fields, value); });
}

}  // namespace na::api
