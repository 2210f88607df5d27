#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

#include <memory>
#include <optional>
#include <vector>

namespace kneepoint {

namespace json_path {
struct Query;
}

/// A JSONPath, as in RFC 9535; by default `$`. Copies are cheap, and several threads may use one at once.
class JsonPath {
public:
    /// Accepts exactly RFC 9535.
    static Result<JsonPath> parse_strict(const QString& text);
    /// Also accepts `a.b`, `$.content-type`, `$.a.[0]` and spaces around the path. In a path of nothing but
    /// single names and indices, a backslash or a space is part of the name, since stored plans rely on that.
    static Result<JsonPath> parse(const QString& text);

    /// Whether the path has only single names and indices, and so selects at most one value.
    bool is_singular() const;

    /// The values at the path. Of members with one name, the last counts. Nothing if the search took too many
    /// steps or a pattern gave up.
    std::optional<std::vector<const Value*>> select(const Value& root) const;
    /// The same as JSON texts, if that is easy: see `scan_json`.
    bool scan(std::string_view json, std::vector<std::string_view>& found) const;

private:
    static JsonPath of(json_path::Query query);

    std::shared_ptr<const json_path::Query> query_;
};

} // namespace kneepoint
