#include "core/plan/line_syntax.h"

#include "core/base/json_parser.h"

#include <QFileInfo>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

// These stand for a line break within a value, and for a space at its start or end.
constexpr QChar line_mark(0x21b5);
constexpr QChar space_mark(0x2423);

QString shown(QString value) {
    static const QRegularExpression outer_space(R"(\A | \z)");
    return value.replace(outer_space, space_mark);
}

QString meant(QString typed) {
    return typed.replace(line_mark, '\n').replace(space_mark, ' ');
}

Result<> each_line(const QString& text, const std::function<Result<>(const QString&)>& take) {
    int number = 0;
    for (const QString& line : text.split('\n')) {
        ++number;
        if (const Result<> taken = line.trimmed().isEmpty() ? Result<>() : take(line.trimmed()); !taken) {
            return bad_input(QObject::tr("Line %1: %2").arg(QString::number(number), taken.error().message));
        }
    }
    return {};
}

QString joined(QStringList lines) {
    return lines.replaceInStrings("\n", line_mark).join('\n');
}

Result<std::pair<QString, QString>> split_assignment(const QString& line) {
    if (line.indexOf('=') < 1) {
        return bad_input(QObject::tr("Write it as name = value."));
    }
    return std::pair(line.section('=', 0, 0).trimmed(), meant(line.section('=', 1).trimmed()));
}

} // namespace

Result<NamedTexts> parse_assignments(const QString& text) {
    NamedTexts all;
    return each_line(text,
                     [&](const QString& line) {
                         return split_assignment(line).map([&](const auto& pair) { all.push_back(pair); });
                     })
        .map([&] { return all; });
}

QString text_of(const NamedTexts& assignments) {
    QStringList lines;
    std::ranges::transform(assignments, std::back_inserter(lines),
                           [](const auto& pair) { return pair.first + " = " + shown(pair.second); });
    return joined(lines);
}

Result<Value::Object> parse_variables(const QString& text) {
    Value::Object all;
    const auto add = [&](const std::pair<QString, QString>& variable) -> Result<> {
        if (std::ranges::count(all, variable.first, &Value::Member::name) > 0) {
            return bad_input(QObject::tr("%1 is given twice. Remove one.").arg(variable.first));
        }
        all.push_back({variable.first, variable.second});
        return {};
    };
    return each_line(text, [&](const QString& line) { return split_assignment(line).and_then(add); })
        .map([&] { return all; });
}

QString text_of(const Value::Object& variables) {
    NamedTexts assignments;
    for (const Value::Member& variable : variables) {
        assignments.emplace_back(variable.name, variable.value.text());
    }
    return text_of(assignments);
}

Result<std::vector<FormPart>> parse_form_parts(const QString& text) {
    return parse_assignments(text).map([&](const NamedTexts& assignments) {
        std::vector<FormPart> form;
        for (const auto& [name, value] : assignments) {
            form.push_back(value.startsWith('@')
                               ? FormPart{name,
                                          {},
                                          QFileInfo(value.mid(1).section(";type=", 0, 0)).absoluteFilePath(),
                                          value.section(";type=", 1)}
                               : FormPart{name, value});
        }
        return form;
    });
}

QString text_of(const std::vector<FormPart>& form) {
    NamedTexts assignments;
    for (const FormPart& field : form) {
        assignments.emplace_back(
            field.name,
            field.file.isEmpty()
                ? field.value
                : '@' + field.file + (field.content_type.isEmpty() ? "" : ";type=" + field.content_type));
    }
    return text_of(assignments);
}

Result<std::vector<Extractor>> parse_extractors(const QString& text) {
    static const QRegularExpression form(
        R"(^([^=]+?)\s*=\s*(?:(json|regex|header|css|xpath|cookie)\s+|(?=\$))(.+?)(?: else(?: (.*)|$()))?$)",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::DotMatchesEverythingOption);
    std::vector<Extractor> all;
    return each_line(
               text,
               [&](const QString& line) -> Result<> {
                   const auto parts = form.match(line);
                   if (!parts.hasMatch()) {
                       return bad_input(QObject::tr(
                           "Write it as name = json $.path, name = regex (pattern) or name = header Name."));
                   }
                   if (std::ranges::count(all, parts.captured(1), &Extractor::name) > 0) {
                       return bad_input(QObject::tr("%1 is taken twice.").arg(parts.captured(1)));
                   }
                   all.push_back(
                       {parts.captured(1),
                        static_cast<Extractor::Kind>(
                            std::max<qsizetype>(0, extractor_keys.indexOf(parts.captured(2).toLower()))),
                        meant(parts.captured(3)),
                        parts.lastCapturedIndex() > 3 ? std::optional<Value>(meant(parts.captured(4)))
                                                      : std::nullopt});
                   return check_extractor(all.back());
               })
        .map([&] { return all; });
}

QString text_of(const std::vector<Extractor>& extractors) {
    QStringList lines;
    for (const Extractor& each : extractors) {
        lines << each.name + " = " + extractor_keys[static_cast<int>(each.kind)] + ' ' +
                     shown(each.expression) + (each.fallback ? " else " + shown(each.fallback->text()) : "");
    }
    return joined(lines);
}

Result<Expect> parse_expect(const QString& text) {
    Expect expect;
    return each_line(text,
                     [&](const QString& line) -> Result<> {
                         const QString word = line.section(' ', 0, 0).toLower();
                         const QString rest = line.section(' ', 1).trimmed();
                         QStringList* texts = word == "contains"  ? &expect.contains
                                              : word == "lacks"   ? &expect.lacks
                                              : word == "matches" ? &expect.matches
                                                                  : nullptr;
                         if (const auto pair = split_assignment(rest); word == "json" && pair) {
                             expect.json.push_back(*pair);
                         } else if (word == "status") {
                             std::ranges::transform(rest.split(QRegularExpression("[ ,]+")),
                                                    std::back_inserter(expect.status),
                                                    [](const QString& each) { return each.toInt(); });
                         } else if (texts != nullptr && !rest.isEmpty()) {
                             *texts << meant(rest);
                         } else {
                             return bad_input(QObject::tr("Write status 200, contains TEXT, lacks TEXT, "
                                                          "matches PATTERN or json $.path = VALUE."));
                         }
                         return check_expect(expect);
                     })
        .map([&] { return expect; });
}

QString text_of(const Expect& expect) {
    QStringList statuses;
    std::ranges::transform(expect.status, std::back_inserter(statuses),
                           [](int status) { return QString::number(status); });
    QStringList lines = statuses.isEmpty() ? QStringList() : QStringList("status " + statuses.join(", "));
    for (const auto& [word, texts] : {std::pair("contains ", &expect.contains),
                                      {"lacks ", &expect.lacks},
                                      {"matches ", &expect.matches}}) {
        for (const QString& text : *texts) {
            lines << word + shown(text);
        }
    }
    for (const auto& [path, value] : expect.json) {
        lines << "json " + path + " = " + shown(value);
    }
    return joined(lines);
}

void replace_variables(Value::Object& variables, Value::Object typed) {
    for (Value::Member& variable : typed) {
        const QString text = variable.value.text();
        const auto old = std::ranges::find(variables, variable.name, &Value::Member::name);
        const std::optional<Value> parsed = parse_json_value(text.toUtf8());
        if (old != variables.end() && old->value.text() == text) {
            variable.value = old->value;
        } else if (parsed && parsed->text() == text) {
            // What is typed as a number, a flag or a list is one in a script too.
            variable.value = *parsed;
        }
    }
    variables = std::move(typed);
}

void replace_extractors(std::vector<Extractor>& extractors, std::vector<Extractor> typed) {
    for (std::size_t i = 0; i < typed.size(); ++i) {
        Extractor& extractor = typed[i];
        auto old = std::ranges::find(extractors, extractor.name, &Extractor::name);
        // A line that was renamed is known by its place.
        if (typed.size() == extractors.size() &&
            (old == extractors.end() || extractors[i].name == extractor.name)) {
            old = extractors.begin() + static_cast<std::ptrdiff_t>(i);
        }
        if (old != extractors.end() && old->kind == extractor.kind) {
            const bool has_same_fallback =
                old->fallback && extractor.fallback && old->fallback->text() == extractor.fallback->text();
            Extractor kept = *old;
            std::tie(kept.name, kept.expression) = std::tie(extractor.name, extractor.expression);
            kept.fallback = has_same_fallback ? old->fallback : extractor.fallback;
            extractor = kept;
        }
    }
    extractors = std::move(typed);
}

void replace_checks(Expect& expect, const Expect& typed) {
    std::tie(expect.status, expect.contains, expect.lacks, expect.matches, expect.json) =
        std::tie(typed.status, typed.contains, typed.lacks, typed.matches, typed.json);
}

Result<std::vector<Threshold>> parse_thresholds(const QString& text) {
    std::vector<Threshold> all;
    return each_line(text,
                     [&](const QString& line) {
                         return parse_threshold(meant(line)).map([&](const Threshold& each) {
                             all.push_back(each);
                         });
                     })
        .map([&] { return all; });
}

QString text_of(const std::vector<Threshold>& thresholds) {
    QStringList lines;
    std::ranges::transform(thresholds, std::back_inserter(lines),
                           [](const Threshold& each) { return text_of(each); });
    return joined(lines);
}

Result<std::vector<Header>> parse_headers(const QString& text) {
    std::vector<Header> all;
    return each_line(text,
                     [&](const QString& line) {
                         return parse_header(line).map([&](const Header& each) { all.push_back(each); });
                     })
        .and_then([&] { return check_headers(all); })
        .map([&] { return all; });
}

QString text_of(const std::vector<Header>& headers) {
    QStringList lines;
    std::ranges::transform(headers, std::back_inserter(lines),
                           [](const Header& each) { return each.name + ": " + each.value; });
    return joined(lines);
}

} // namespace kneepoint
