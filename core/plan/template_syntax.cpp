#include "core/plan/template_syntax.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

Placeholder parse_placeholder(const QString& name) {
    using Kind = Placeholder::Kind;
    static const QRegularExpression random(R"(^random(?:\s*:\s*(-?\d{1,18})\s*-\s*(-?\d{1,18}))?$)");
    if (const auto range = random.match(name); range.hasMatch()) {
        const auto [min, max] =
            std::minmax({range.captured(1).toLongLong(),
                         range.hasCaptured(2) ? range.captured(2).toLongLong() : INT32_MAX});
        return {Kind::Random, name, min, max};
    }
    static const QHash<QString, Kind> built_in{
        {"uuid", Kind::Uuid}, {"vu", Kind::VuNumber}, {"filler", Kind::Filler}};
    static const QRegularExpression environment(R"(^env\s*:)");
    return {name.contains(environment) ? Kind::Environment : built_in.value(name, Kind::Variable), name};
}

} // namespace

std::vector<Segment> parse_template(const QString& text) {
    static const QRegularExpression special(R"(\$\$\{|\$\{([^{}]*+)\})");
    std::vector<Segment> segments;
    qsizetype copied = 0;
    for (const auto& match : special.globalMatch(text)) {
        segments.emplace_back(text.mid(copied, match.capturedStart() - copied));
        segments.push_back(match.hasCaptured(1) ? Segment(parse_placeholder(match.captured(1).trimmed()))
                                                : Segment(QString("${")));
        copied = match.capturedEnd();
    }
    segments.emplace_back(text.mid(copied));
    return segments;
}

std::vector<Placeholder> placeholders_in(const QString& text) {
    std::vector<Placeholder> found;
    for (const Segment& segment : parse_template(text)) {
        if (const auto* placeholder = std::get_if<Placeholder>(&segment)) {
            found.push_back(*placeholder);
        }
    }
    return found;
}

bool has_placeholders(const QString& text) {
    return !placeholders_in(text).empty();
}

QString as_literal(QString text) {
    return text.replace("${", "$${");
}

} // namespace kneepoint
