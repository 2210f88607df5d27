#pragma once

#include "core/base/i_regexp.h"
#include "core/base/value.h"

#include <memory>
#include <optional>
#include <variant>
#include <vector>

/// The syntax tree of a JSONPath, in the terms of RFC 9535.
namespace kneepoint::json_path {

struct Expression;

struct Wildcard {};

struct Slice {
    std::optional<qint64> start;
    std::optional<qint64> end;
    qint64 step = 1;
};

using Filter = std::shared_ptr<const Expression>;
/// Text is a member's name, and a number is an index.
using Selector = std::variant<QString, qint64, Wildcard, Slice, Filter>;

struct Segment {
    std::vector<Selector> selectors;
    bool is_descendant = false;
};

struct Query {
    std::vector<Segment> segments;
    /// Whether the query starts at `@`.
    bool is_relative = false;
    bool is_singular = true;
};

struct Expression {
    enum class Kind {
        Literal,
        Nodes,
        Length,
        Count,
        ValueOf,
        Match,
        Search,
        Or,
        And,
        Not,
        Equal,
        NotEqual,
        Less,
        LessOrEqual
    };

    Kind kind = Kind::Literal;
    std::vector<Expression> operands;
    Value literal;
    Query query;
    /// For `match` and `search`, if the pattern is a literal.
    std::optional<IRegexp> pattern;
};

} // namespace kneepoint::json_path
