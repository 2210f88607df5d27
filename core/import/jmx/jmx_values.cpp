#include "core/import/jmx/jmx_values.h"

#include "core/import/jmx/jmx_expression.h"
#include "core/import/jmx/jmx_functions.h"
#include "core/plan/text_template.h"

#include <QObject>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QStringDecoder>

namespace kneepoint::jmx {
namespace {

constexpr int deepest_call = 10;
/// The budget charged for each piece of text, on top of its characters.
constexpr int piece_cost = 64;

QString reference_to(const QString& name) {
    return "${" + name + '}';
}

bool needs_no_escape(const Term& term) {
    return term.value ? *term.value == QUrl::toPercentEncoding(*term.value)
                      : term.placeholder == "uuid" || term.placeholder == "user_number" ||
                            term.placeholder.startsWith("random:") || term.placeholder.startsWith("counter:");
}

QString written_for(const QString& text, Place place, const QString& charset) {
    if (place == Place::Query) {
        return encoded(text, charset.toLatin1()).toPercentEncoding(" *").replace(' ', '+');
    }
    if (place != Place::EncodedForm) {
        return text;
    }
    const QByteArray bytes =
        QByteArray::fromPercentEncoding(encoded(text, charset.toLatin1()).replace('+', ' '));
    return charset.isEmpty() ? QString::fromUtf8(bytes) : QString(QStringDecoder(qPrintable(charset))(bytes));
}

QString property_variable(const QString& name) {
    return variable_name("property_" + name);
}

Term item_of(const Term& list, const QString& index, const Term& name) {
    return script_term('(' + list.script + '[' + index + "] ?? " +
                           joined({text_term("${"), name, text_term("}")}).script + ')',
                       Term::Type::Any);
}

} // namespace

Values::Values(const NamedTexts& overrides, Survey earlier, const QDir& folder, Report& report)
    : report_(report), folder_(folder), earlier_(std::move(earlier)) {
    for (const auto& [name, value] : overrides) {
        overrides_[name] = value;
    }
}

void Values::define(const Element& element, const QString& name, const QString& raw) {
    const QScopedValueRollback at_start(is_at_start_, true);
    const QScopedValueRollback defining(is_defining_, true);
    const QString key = variable_name(name);
    std::vector<Term> parts = terms(element, raw);
    // Where the variable is made from the property of its name, the override has been applied.
    if (overrides_.contains(name) && !(used_overrides_.contains(name) && raw.contains(name))) {
        used_overrides_ << name;
        parts = {text_term(overrides_[name])};
    }
    const auto is_fixed = [&](const Term& each) {
        return each.value || each.placeholder.startsWith("env:") || !each.is_whole ||
               (variables_.contains(each.placeholder) && !is_given(each.placeholder));
    };
    const Term whole = joined(parts);
    if (!std::ranges::all_of(parts, is_fixed)) {
        // JMeter works it out once for all threads, as the set-up does.
        starts_[key] = assign(key, whole);
        return;
    }
    QString written;
    for (const Term& part : whole.value ? std::vector{whole} : parts) {
        written += part.value ? as_literal(*part.value) : reference_to(part.placeholder);
    }
    variables_[key] = written;
    starts_[key] = whole.value ? text_term(*whole.value) : variable_term(key);
    starts_[key].placeholder = key;
}

QString Values::give(const QString& name) {
    const QString key = variable_name(name);
    survey_.given << key;
    return key;
}

bool Values::offer(const QString& name) {
    return earlier_.used.contains(give(name));
}

QString Values::add_state(const QString& stem, const Value& start) {
    QString name;
    do {
        name = stem + '_' + QString::number(++state_counts_[stem]);
    } while (is_defined(name) || earlier_.used.contains(name));
    variables_[name] = start;
    state_names_ << name;
    return name;
}

QString Values::state_for(const QString& key, const QString& stem, const Value& start) {
    if (!states_.contains(key)) {
        states_[key] = add_state(stem, start);
    }
    return states_[key];
}

std::optional<Term> Values::list(const QString& name) {
    const QString key = list_name(name);
    survey_.used << key;
    if (!earlier_.given.contains(key)) {
        return std::nullopt;
    }
    variables_.emplace(key, Value::List());
    return variable_term(key);
}

std::optional<Term> Values::match_of(const QString& name) {
    static const QRegularExpression form(R"(^(.+?)_(?:(\d{1,9})(_g\d)?|(matchNr)|ALL)$)");
    const auto parts = form.match(name);
    const auto all = parts.hasMatch() ? list(parts.captured(1) + parts.captured(3)) : std::nullopt;
    if (!all) {
        return std::nullopt;
    }
    if (parts.hasCaptured(2)) {
        return item_of(*all, QString::number(parts.captured(2).toInt() - 1), text_term(name));
    }
    return parts.hasCaptured(4) ? script_term(all->script + ".length", Term::Type::Number)
                                : script_term(all->script + ".join()", Term::Type::Text);
}

Term Values::unset(const Element& element, const QString& name) {
    const QString key = variable_name(name);
    Term term = variable_term(key);
    if (overrides_.contains(name)) {
        used_overrides_ << name;
        variables_[key] = as_literal(overrides_[name]);
        term = text_term(overrides_[name]);
        term.placeholder = key;
    } else if (earlier_.has_unknown_columns) {
        return term;
    } else if (earlier_.lacks_elements) {
        report_.unsupported(
            element, QObject::tr("Nothing that is carried over sets this. Give it a value in the plan."),
            reference_to(key));
        term.is_whole = false;
    } else {
        report_.note(element,
                     QObject::tr("Nothing sets this, so it is sent as it is written, as JMeter sends it. "
                                 "Give it a value in the plan."),
                     reference_to(key));
        variables_.emplace(key, as_literal(reference_to(name)));
    }
    return term;
}

Term Values::variable(const Element& element, const QString& name) {
    const QString key = variable_name(name);
    survey_.used << key;
    if (const auto start = starts_.find(key); start != starts_.end() && (is_at_start_ || !is_given(key))) {
        return start->second;
    }
    if (is_given(key)) {
        // Until a step gives it, JMeter sends the reference itself.
        if (!surely_given.contains(key)) {
            variables_.emplace(key, as_literal(reference_to(name)));
        }
        return is_defining_ ? text_term(reference_to(name)) : variable_term(key);
    }
    const auto match = match_of(name);
    return match ? *match : unset(element, name);
}

Term Values::variable(const Element& element, const std::vector<Term>& name) {
    const Term whole = joined(name);
    if (whole.value) {
        return variable(element, *whole.value);
    }
    const QString stem = name.front().value.value_or("");
    const QString group = name.size() == 3 ? name.back().value.value_or("?") : "";
    if (stem.endsWith('_') && name.size() <= 3) {
        if (const auto all = list(stem.chopped(1) + group)) {
            return item_of(*all, js_number(name[1]) + " - 1", whole);
        }
    }
    return item_of(script_term("vars", Term::Type::Any), js_text(whole), whole);
}

std::optional<Term> Values::property(const Element& element, const QString& name,
                                     const std::optional<Term>& fallback) {
    used_overrides_ << name;
    const auto start = overrides_.contains(name) ? text_term(overrides_[name]) : fallback;
    const QString key = property_variable(name);
    survey_.used << key;
    if (!is_given(key) || is_defining_) {
        return start;
    }
    if (is_at_start_) {
        report_.unsupported(
            element, QObject::tr("The plan changes this property, but the load keeps its first value."),
            name);
        return start;
    }
    variables_.emplace(key, as_literal(start ? start->value.value_or("") : "1"));
    const Term own = variable_term(key);
    return earlier_.shared.contains(key)
               ? script_term("(shared(" + js_string(name) + ") ?? " + own.script + ')', Term::Type::Any)
               : own;
}

Term Values::assign(const QString& name, const Term& term) {
    const QString key = state_names_.contains(name) ? name : give(name);
    survey_.fixed_values[key] << term.value.value_or(unknown_mark);
    if (const std::pair assignment(key, term.value ? js_text(term) : term.script);
        assignments_.empty() || assignments_.back() != assignment) {
        assignments_.push_back(assignment);
    }
    return variable_term(key);
}

void Values::assign_property(const QString& name, const Term& term) {
    const QString key = property_variable(name);
    if (is_in_setup) {
        assign(key, term);
        return;
    }
    survey_.shared << key;
    assign(key, script_term("share(" + js_string(name) + ", " + js_text(term) + ')', Term::Type::Text));
}

void Values::flush(std::vector<Node>& steps) {
    // A step's names must differ.
    QSet<QString> names;
    for (auto& assignment : std::exchange(assignments_, {})) {
        if (names.isEmpty() || names.contains(assignment.first)) {
            names.clear();
            steps.push_back({SetValues()});
        }
        names << assignment.first;
        std::get<SetValues>(steps.back().content).values.push_back(std::move(assignment));
    }
}

std::vector<Term> Values::terms(const Element& element, const QString& raw, bool is_argument) {
    std::vector<Term> all;
    if (depth_ > deepest_call) {
        report_.refuse(
            element,
            QObject::tr("Its functions are nested more than %1 deep. Simplify them.").arg(deepest_call));
    }
    if (!report_.spend(piece_cost * (1 + raw.count("${")) + raw.size())) {
        return all;
    }
    if (depth_ == 0) {
        site_ = QString("%1:%2:").arg(element.line).arg(qHash(raw));
        calls_ = 0;
    }
    const QScopedValueRollback deeper(depth_, depth_ + 1);
    for (const Piece& piece : pieces_of(raw, is_argument)) {
        if (piece.kind == Piece::Kind::Text) {
            all.push_back(text_term(piece.text));
            continue;
        }
        const bool is_variable = piece.kind == Piece::Kind::Variable || piece.text.startsWith("__jm__");
        all.push_back(is_variable ? variable(element, piece.text) : call_function(element, piece, *this));
        if (!report_.spend(all.back().script.size())) {
            return {};
        }
    }
    if (is_argument) {
        note_written_out(all);
    }
    return all;
}

void Values::note_written_out(const std::vector<Term>& terms) {
    for (const Term& term : terms) {
        if (term.value && !term.placeholder.isEmpty() && !is_defining_) {
            written_out_ << term.placeholder;
        }
    }
}

std::optional<QString> Values::plain(const Element& element, const QString& raw) {
    const std::size_t before = assignments_.size();
    const std::vector<Term> parts = terms(element, raw);
    auto value = joined(parts).value;
    if (value) {
        note_written_out(parts);
    } else {
        assignments_.resize(before);
    }
    return value;
}

std::optional<QString> Values::at_start(const Element& element, const QString& raw) {
    const QScopedValueRollback at_start(is_at_start_, true);
    return plain(element, raw);
}

std::optional<double> Values::number(const Element& element, const QString& raw,
                                     std::optional<double> fallback) {
    const auto written = plain(element, raw);
    return written && written->trimmed().isEmpty() ? fallback : number_in({written});
}

double Values::load_figure(const Element& element, const QString& raw, double fallback) {
    const QScopedValueRollback at_start(is_at_start_, true);
    const auto value = number(element, raw, fallback);
    if (!(value >= 0 && value < 1e12)) {
        report_.refuse(
            element,
            QObject::tr(
                "\"%1\" is not a number from 0 up, so the load is not known. Write a number there, or "
                "give its variable or property with --var NAME=VALUE.")
                .arg(raw.simplified().left(60)));
        return 0;
    }
    return *value;
}

bool Values::flag(const Element& element, const Property& property) {
    return plain(element, property.text).value_or("").trimmed().compare("true", Qt::CaseInsensitive) == 0;
}

std::optional<QString> Values::first_value(const QString& name) const {
    if (const auto column = earlier_.columns.find(name); column != earlier_.columns.end()) {
        return column->second;
    }
    if (const auto fixed = earlier_.fixed_values.find(name);
        fixed != earlier_.fixed_values.end() && fixed->second.front() != unknown_mark) {
        return fixed->second.front();
    }
    return starts_.contains(name) ? starts_.at(name).value : std::nullopt;
}

QString Values::origin_placeholder(const Element& element, const Term& term) {
    const QString& name = term.placeholder;
    if (term.value || name.startsWith("env:") || !term.is_whole ||
        (starts_.contains(name) && !is_given(name))) {
        return name;
    }
    const QString key = variable_name((is_given(name) ? name : "server") + "_fixed");
    const auto fixed = earlier_.fixed_values.find(name);
    const auto first = first_value(name);
    const bool is_constant =
        first && fixed != earlier_.fixed_values.end() && fixed->second.count(*first) == fixed->second.size();
    if (overrides_.contains(key)) {
        used_overrides_ << key;
        variables_[key] = as_literal(overrides_[key]);
    } else if (first) {
        variables_[key] = as_literal(*first);
    }
    if (!is_constant) {
        report_.unsupported(
            element,
            QObject::tr("A server cannot change during a run, so this variable names it. It has the "
                        "data's first value, or needs one."),
            reference_to(key));
    }
    return key;
}

QString Values::text(const Element& element, const QString& raw, Place place, const QString& charset) {
    QString result;
    QString literal;
    for (const Term& term : terms(element, raw)) {
        if (term.value &&
            (term.placeholder.isEmpty() || (place == Place::EncodedForm && !needs_no_escape(term)))) {
            literal += *term.value;
            note_written_out({term});
            continue;
        }
        result += as_literal(written_for(std::exchange(literal, {}), place, charset));
        if (result.endsWith('$')) {
            // A plan would read "$${" as the text "${".
            variables_["dollar_sign"] = "$";
            result.replace(result.size() - 1, 1, "${dollar_sign}");
        }
        // In JSON, a plan would put quotes around text that stands alone.
        const bool is_safe = needs_no_escape(term) &&
                             (place == Place::EncodedForm || result.endsWith('"') || number_in(term) ||
                              (place == Place::Path && (term.value || !result.isEmpty())));
        const bool is_raw =
            !is_safe && (place == Place::Raw || place == Place::Path || place == Place::EncodedForm);
        const QString name = place == Place::Origin       ? origin_placeholder(element, term)
                             : term.placeholder.isEmpty() ? "js:" + term.script
                                                          : term.placeholder;
        result += reference_to(is_raw ? "raw:" + name : name);
    }
    return result + as_literal(written_for(literal, place, charset));
}

QString Values::shown(const Element& element, const QString& raw) {
    const std::size_t before = assignments_.size();
    QString result;
    for (const Term& term : terms(element, raw)) {
        result += term.value.value_or(unknown_mark);
    }
    assignments_.resize(before);
    return result;
}

QString Values::filled(const QString& text) {
    QString result;
    for (const Segment& segment : parse_template(text)) {
        const auto* placeholder = std::get_if<Placeholder>(&segment);
        const auto found = placeholder != nullptr ? variables_.find(placeholder->name) : variables_.end();
        const QString part = placeholder == nullptr      ? std::get<QString>(segment)
                             : found != variables_.end() ? found->second.text()
                                                         : QString(unknown_mark);
        result += report_.spend(part.size()) ? part : QString();
    }
    return result;
}

Value::Object Values::finish(const Element& plan) {
    QStringList written_out = written_out_.values();
    written_out.sort();
    for (const QString& name : written_out) {
        report_.note(
            plan,
            QObject::tr(
                "In some places this variable's value is written out, so changing it in the plan has no "
                "effect there. Import again with --var."),
            name);
    }
    for (const auto& [name, value] : overrides_) {
        if (!used_overrides_.contains(name)) {
            report_.unsupported(
                plan,
                QObject::tr(
                    "The plan has no such property or variable, so the value given for it has no effect."),
                name);
        }
    }
    Value::Object variables;
    for (const auto& [name, value] : variables_) {
        variables.push_back({name, value});
    }
    return variables;
}

} // namespace kneepoint::jmx
