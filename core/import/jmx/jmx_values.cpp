#include "core/import/jmx/jmx_values.h"

#include "core/plan/text_template.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint::jmx {
namespace {

constexpr int deepest_call = 10;
/// The budget charged for each piece of text, on top of its characters.
constexpr int piece_cost = 64;

bool stays_a_placeholder(const QString& value, Place place, bool is_first) {
    const bool needs_no_escape = !value.isEmpty() && value == QUrl::toPercentEncoding(value);
    return place == Place::Verbatim || place == Place::Query || needs_no_escape ||
           (place == Place::Path && is_first && value.contains("://"));
}

QString written_for(const QString& value, Place place) {
    return place == Place::Query         ? QUrl::toPercentEncoding(value, " *").replace(' ', '+')
           : place == Place::EncodedForm ? QUrl::fromPercentEncoding(value.toUtf8().replace('+', ' '))
                                         : value;
}

} // namespace

QString variable_name(const QString& name) {
    static const QRegularExpression other(R"([^\w.-])", QRegularExpression::UseUnicodePropertiesOption);
    const QString allowed = name.trimmed().left(200).replace(other, "_");
    return check_variable_name(allowed) ? allowed : allowed + '_';
}

Values::Values(const NamedTexts& properties, Report& report) : report_(report) {
    for (const auto& [name, value] : properties) {
        properties_[name] = value;
    }
}

void Values::define(const Element& element, const QString& name, const QString& raw) {
    static const QRegularExpression for_each_vu(R"((?<!\$)\$\{(?!env:))");
    const QString key = variable_name(name);
    is_defining_ = true;
    const auto value = plain(element, raw);
    const QString written = value ? as_literal(*value) : text(element, raw, Place::Verbatim);
    is_defining_ = false;
    constants_.erase(key);
    variables_.erase(key);
    if (value) {
        constants_[key] = *value;
    }
    if (value || !written.contains(for_each_vu)) {
        variables_[key] = written;
    } else {
        report_.unsupported(
            element,
            QObject::tr("The variable %1 is worked out when JMeter starts. Give it a value in the plan.")
                .arg(key));
    }
}

std::vector<Values::Part> Values::parts_of(const Element& element, const QString& raw, int depth) {
    std::vector<Part> parts;
    if (!report_.spend(piece_cost * (1 + raw.count("${")) + raw.size())) {
        return parts;
    }
    for (const Piece& piece : pieces_of(raw, depth > 0)) {
        parts.push_back(piece.kind == Piece::Kind::Text       ? Part{piece.text}
                        : piece.kind == Piece::Kind::Variable ? variable(element, piece.text, depth)
                                                              : call(element, piece, depth));
        if (!report_.spend(piece.kind == Piece::Kind::Text ? 0 : parts.back().value.value_or("").size())) {
            return {};
        }
    }
    return parts;
}

Values::Part Values::variable(const Element& element, const QString& name, int depth) {
    const QString key = variable_name(name);
    if (const auto found = constants_.find(key);
        found != constants_.end() && (is_defining_ || !varying_.contains(key))) {
        if (depth > 0 && !is_defining_) {
            written_out_ << key;
        }
        return {found->second, key};
    }
    if (!is_defining_ && !variables_.contains(key) && !known.contains(key) && !has_unknown_columns) {
        report_.unsupported(
            element,
            QObject::tr("Nothing that is carried over sets ${%1} before this. Define it in the plan.")
                .arg(key));
    }
    return {std::nullopt, key};
}

std::optional<QString> Values::property(const Element& element, const Piece& function, int depth) {
    const auto name = plain_at(element, function.arguments.value(0), depth + 1);
    if (!name) {
        return std::nullopt;
    }
    used_properties_.insert(name->trimmed());
    if (const auto found = properties_.find(name->trimmed()); found != properties_.end()) {
        return found->second;
    }
    const bool is_short = function.text == "__P";
    if (const qsizetype place = is_short ? 1 : 2; function.arguments.size() > place) {
        return plain_at(element, function.arguments[place], depth + 1);
    }
    const QString value = is_short ? "1" : name->left(60);
    report_.unsupported(
        element,
        QObject::tr(
            "The property %1 has no value, so it is \"%2\", as in JMeter. Import again with --var %1=VALUE.")
            .arg(name->left(60), value));
    return value;
}

Values::Part Values::call(const Element& element, const Piece& function, int depth) {
    const QString& name = function.text;
    const auto argument = [&](qsizetype index) {
        return plain_at(element, function.arguments.value(index), depth + 1).value_or("?").trimmed();
    };
    if (depth >= deepest_call) {
        report_.refuse(
            element,
            QObject::tr("Its functions are nested more than %1 deep. Simplify them.").arg(deepest_call));
    } else if (name == "__P" || name == "__property") {
        if (const auto value = property(element, function, depth)) {
            return {value};
        }
    } else if (name == "__UUID") {
        return {std::nullopt, "uuid"};
    } else if (name == "__threadNum") {
        report_.note(element, QObject::tr("__threadNum becomes ${vu}, which is new for each pass."));
        return {std::nullopt, "vu"};
    } else if (name == "__env") {
        return {std::nullopt, "env:" + variable_name(argument(0))};
    } else if (name == "__Random") {
        static const QRegularExpression range(R"(^-?\d{1,18}--?\d{1,18}$)");
        if (const QString ends = argument(0) + '-' + argument(1); ends.contains(range)) {
            return {std::nullopt, "random:" + ends};
        }
    }
    // Emit an undefined placeholder, which stops the run. Otherwise the function's own text would be sent.
    report_.unsupported(element,
                        QObject::tr("The function %1 is not carried over. Replace ${%1} in the plan.")
                            .arg(variable_name(name)));
    return {std::nullopt, variable_name(name)};
}

std::optional<QString> Values::plain_at(const Element& element, const QString& raw, int depth) {
    QString whole;
    for (const Part& part : parts_of(element, raw, depth)) {
        if (!part.value) {
            return std::nullopt;
        }
        whole += *part.value;
    }
    return whole;
}

std::optional<QString> Values::plain(const Element& element, const QString& raw) {
    const auto whole = plain_at(element, raw, 0);
    for (const Piece& piece :
         whole && !is_defining_ && !report_.fault() ? pieces_of(raw) : std::vector<Piece>()) {
        if (piece.kind == Piece::Kind::Variable) {
            written_out_ << variable_name(piece.text);
        }
    }
    return whole;
}

std::optional<double> Values::number(const Element& element, const QString& raw,
                                     std::optional<double> fallback) {
    const auto written = plain(element, raw);
    if (written && written->trimmed().isEmpty()) {
        return fallback;
    }
    bool is_number = false;
    const double value = written.value_or("").toDouble(&is_number);
    return is_number && std::abs(value) < 1e12 ? std::optional(value) : std::nullopt;
}

double Values::load_figure(const Element& element, const QString& raw, double fallback) {
    const auto value = number(element, raw, fallback);
    if (!(value >= 0)) {
        report_.refuse(
            element,
            QObject::tr(
                "\"%1\" is not a number from 0 up, so the load is not known. Write a number there, or "
                "give a property with --var NAME=VALUE.")
                .arg(raw.simplified().left(60)));
        return 0;
    }
    return *value;
}

bool Values::flag(const Element& element, const Property& property) {
    return plain(element, property.text).value_or("").trimmed().compare("true", Qt::CaseInsensitive) == 0;
}

QString Values::text(const Element& element, const QString& raw, Place place) {
    QString result;
    QString literal;
    for (const Part& part : parts_of(element, raw, 0)) {
        const bool is_first = result.isEmpty() && literal.isEmpty();
        if (part.value && (part.reference.isEmpty() || is_defining_ ||
                           !stays_a_placeholder(*part.value, place, is_first))) {
            literal += *part.value;
            written_out_ << (part.reference.isEmpty() || is_defining_ ? QStringList()
                                                                      : QStringList(part.reference));
            continue;
        }
        result += as_literal(written_for(std::exchange(literal, {}), place));
        if (result.endsWith('$')) {
            // A plan would read "$${" as the text "${".
            variables_["dollar_sign"] = "$";
            result.replace(result.size() - 1, 1, "${dollar_sign}");
        }
        result += "${" + part.reference + '}';
    }
    return result + as_literal(written_for(literal, place));
}

QString Values::shown(const QString& text) {
    QString result;
    for (const Piece& piece : pieces_of(text)) {
        const auto found = constants_.find(piece.text);
        const QString part = piece.kind == Piece::Kind::Text ? piece.text
                             : found != constants_.end() && !varying_.contains(piece.text)
                                 ? found->second
                                 : "${" + piece.text + '}';
        result += report_.spend(part.size()) ? part : QString();
    }
    return result;
}

Value::Object Values::finish(const Element& plan) {
    written_out_.removeDuplicates();
    if (!written_out_.isEmpty()) {
        report_.note(
            plan,
            QObject::tr(
                "In some places the values of these variables are written out, so changing them in the plan "
                "has no effect there: %1.")
                .arg(written_out_.join(", ")));
    }
    for (const auto& [name, value] : properties_) {
        if (!used_properties_.contains(name)) {
            report_.unsupported(
                plan,
                QObject::tr("No ${__P(%1)} is used, so the value given for it has no effect.").arg(name));
        }
    }
    Value::Object variables;
    for (const auto& [name, text] : variables_) {
        variables.push_back({name, text});
    }
    return variables;
}

} // namespace kneepoint::jmx
