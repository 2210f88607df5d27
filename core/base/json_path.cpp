#include "core/base/json_path.h"

#include "core/base/json_path_parser.h"
#include "core/base/json_path_search.h"
#include "core/base/json_scan.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

/// Reads a path of single names and indices, whose names have no escapes.
std::optional<json_path::Query> parse_plain_path(const QString& text) {
    static const QRegularExpression step(
        R"re(\G(?:\.([^.\[\]*()?@]+)|\.?\[(?:(-?\d{1,9})|'([^']*)'|"([^"]*)")\]))re");
    const QString steps = text.startsWith('$') ? text.mid(1) : '.' + text;
    json_path::Query query;
    qsizetype end = 0;
    for (const auto& match : step.globalMatch(steps)) {
        auto& selectors = query.segments.emplace_back().selectors;
        if (match.hasCaptured(2)) {
            selectors.emplace_back(match.captured(2).toLongLong());
        } else {
            selectors.emplace_back(match.captured(match.lastCapturedIndex()));
        }
        end = match.capturedEnd();
    }
    return end == steps.size() ? std::optional(std::move(query)) : std::nullopt;
}

} // namespace

JsonPath JsonPath::of(json_path::Query query) {
    JsonPath path;
    path.query_ = std::make_shared<const json_path::Query>(std::move(query));
    return path;
}

Result<JsonPath> JsonPath::parse_strict(const QString& text) {
    return json_path::parse_query(text, json_path::Grammar::Strict).map(of);
}

Result<JsonPath> JsonPath::parse(const QString& text) {
    const QString trimmed = text.trimmed();
    if (auto plain = parse_plain_path(trimmed)) {
        return of(std::move(*plain));
    }
    return json_path::parse_query(trimmed, json_path::Grammar::Lenient).map(of);
}

bool JsonPath::scan(std::string_view json, std::vector<std::string_view>& found) const {
    return query_ && scan_json(*query_, json, found);
}

bool JsonPath::is_singular() const {
    return !query_ || query_->is_singular;
}

std::optional<std::vector<const Value*>> JsonPath::select(const Value& root) const {
    return query_ ? json_path::search(*query_, root) : std::vector{&root};
}

} // namespace kneepoint
