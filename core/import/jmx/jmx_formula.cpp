#include "core/import/jmx/jmx_formula.h"

#include "core/import/jmx/jmx_functions.h"
#include "core/import/jmx/jmx_operators.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

namespace kneepoint::jmx {
namespace {

/// In the code, each value that is found during the run is one character of Unicode's private use area.
constexpr char16_t first_slot = 0xE000;
constexpr int slot_count = 1000;
constexpr qsizetype longest_code = 10'000;
constexpr int deepest_operand = 40;

bool is_slot(QChar letter) {
    return letter.unicode() >= first_slot && letter.unicode() < first_slot + slot_count;
}

/// A recursive descent. After a fault it consumes nothing more, and its results mean nothing.
class FormulaParser {
public:
    FormulaParser(const Element& element, const std::vector<Term>& source, Dialect dialect, Values& values)
        : element_(element), dialect_(dialect), values_(values) {
        QString code;
        for (const Term& term : source) {
            has_failed_ = has_failed_ || !term.is_whole || std::ssize(slots_) >= slot_count ||
                          std::ranges::any_of(term.value.value_or(""), is_slot);
            code += term.value.value_or(QChar(static_cast<char16_t>(first_slot + slots_.size())));
            if (!term.value) {
                slots_.push_back(term);
            }
        }
        static const QRegularExpression token(
            R"re(\s+|//.*|/\*[\s\S]*?(?:\*/|\z)|("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\d+(?:\.\d+)?[lL]?|[A-Za-z_]\w*|[=!]==?|[<>]=|&&|\|\||\+\+|--|\S))re");
        has_failed_ = has_failed_ || code.size() > longest_code;
        for (const auto& match : token.globalMatch(has_failed_ ? QString() : code)) {
            if (match.hasCaptured(1)) {
                tokens_ << match.captured(1);
            }
        }
    }

    std::optional<Term> whole_expression() {
        take("return");
        const Term term = expression();
        take(";");
        if (has_failed_ || at_ < tokens_.size()) {
            return std::nullopt;
        }
        note_decimals(term);
        return term;
    }

    bool whole_script() {
        while (!has_failed_ && at_ < tokens_.size()) {
            statement();
        }
        if (has_failed_) {
            return false;
        }
        for (const Assignment& each : assignments_) {
            note_decimals(each.term);
            if (each.is_property) {
                values_.assign_property(each.name, each.term);
            } else {
                values_.assign(each.name, each.term);
            }
        }
        return true;
    }

private:
    struct Assignment {
        QString name;
        Term term;
        bool is_property = false;
    };

    QString peek(qsizetype ahead = 0) const { return has_failed_ ? QString() : tokens_.value(at_ + ahead); }
    QString next() {
        has_failed_ = has_failed_ || at_ >= tokens_.size();
        return has_failed_ ? QString() : tokens_[at_++];
    }
    bool take(const char* token) {
        const bool is_there = peek() == token;
        at_ += is_there ? 1 : 0;
        return is_there;
    }
    void need(const char* token) { has_failed_ = !take(token); }
    Term checked(const std::optional<Term>& term) {
        has_failed_ = has_failed_ || !term || !term->is_whole || !values_.report().spend(term->script.size());
        return has_failed_ ? Term() : *term;
    }

    void statement() {
        static const QStringList types{"def", "var", "String", "int", "long", "Integer", "Long", "boolean"};
        if (take(";")) {
            return;
        }
        if (types.contains(peek()) && peek(2) == "=") {
            const bool is_whole_number = QStringList{"int", "long", "Integer", "Long"}.contains(next());
            const QString name = next();
            need("=");
            Term term = expression();
            term = is_whole_number ? checked(library_called("parseInt", {term})) : term;
            if (!term.value) {
                assignments_.push_back({"local_" + name, term});
                term.script = variable_term(variable_name("local_" + name)).script;
                term.placeholder.clear();
            }
            locals_[name] = term;
            return;
        }
        const QString name = dotted_name();
        need("(");
        if (name.startsWith("log.") ||
            QStringList{"println", "print", "System.out.println", "OUT.println"}.contains(name)) {
            for (int open = 1; open > 0 && !has_failed_;) {
                const QString token = next();
                open += static_cast<int>(token == "(") - static_cast<int>(token == ")");
            }
            return;
        }
        const std::vector<Term> given = arguments();
        has_failed_ = has_failed_ ||
                      !QStringList{"vars.put", "props.put", "props.setProperty"}.contains(name) ||
                      given.size() != 2 || !given[0].value;
        if (!has_failed_) {
            assignments_.push_back({*given[0].value, given[1], name != "vars.put"});
        }
    }

    Term expression() {
        const QScopedValueRollback deeper(depth_, depth_ + 1);
        has_failed_ = has_failed_ || depth_ > deepest_operand;
        Term test = binary(0);
        if (!take("?")) {
            return test;
        }
        const Term yes = expression();
        need(":");
        const Term no = expression();
        if (test.value && test.type == Term::Type::Flag) {
            return test.value == "true" ? yes : no;
        }
        return checked(script_term('(' + js_truth(test) + " ? " + yes.script + " : " + no.script + ')',
                                   yes.type == no.type ? yes.type : Term::Type::Any));
    }

    QString sign() const {
        static const QHash<QString, QString> words{{"or", "||"}, {"and", "&&"}, {"eq", "=="}, {"ne", "!="},
                                                   {"lt", "<"},  {"gt", ">"},   {"le", "<="}, {"ge", ">="}};
        return dialect_ == Dialect::Jexl ? words.value(peek(), peek()) : peek();
    }

    /// Whether the language would not read text as a number here, as the JavaScript for it does. In Groovy,
    /// "11" is not 11, and "5" * 2 is "55".
    bool mixes_types(const Term& left, const QString& sign, const Term& right) const {
        const auto is_text = [](const Term& term) {
            return term.type == Term::Type::Text || (term.type == Term::Type::Any && term.script != "null");
        };
        const bool is_strict = dialect_ == Dialect::Groovy || dialect_ == Dialect::Java || sign.size() == 3;
        return is_strict && sign != "+" && (is_text(left) || is_text(right)) &&
               (left.type == Term::Type::Number || right.type == Term::Type::Number ||
                QString("-*/%").contains(sign));
    }

    void note_decimals(const Term& term) {
        if (has_fractions_ && dialect_ != Dialect::JavaScript && term.type != Term::Type::Flag) {
            values_.report().note(
                element_, QObject::tr("Its decimals are written as JavaScript does, such as 25 for 25.0."));
        }
    }

    Term binary(std::size_t level) {
        static const std::vector<QStringList> levels{
            {"||"}, {"&&"}, {"==", "!=", "===", "!=="}, {"<", ">", "<=", ">="}, {"+", "-"}, {"*", "/", "%"}};
        if (level == levels.size()) {
            return unary();
        }
        Term left = binary(level + 1);
        for (QString found = sign(); levels[level].contains(found); found = sign()) {
            next();
            const Term right = binary(level + 1);
            has_failed_ = has_failed_ || (level > 1 && mixes_types(left, found, right));
            left = checked(
                operated(left, found, right,
                         !has_fractions_ && (dialect_ == Dialect::Jexl || dialect_ == Dialect::Java)));
        }
        return left;
    }

    Term unary() {
        const QScopedValueRollback deeper(depth_, depth_ + 1);
        has_failed_ = has_failed_ || depth_ > deepest_operand;
        if (take("!") || take("not")) {
            return script_term("(!" + js_truth(unary()) + ')', Term::Type::Flag);
        }
        if (take("-")) {
            return operated(number_term(0), "-", unary(), false);
        }
        Term term = primary();
        while (take(".")) {
            const QString name = next();
            const std::vector<Term> given = take("(") ? arguments() : std::vector<Term>();
            // JavaScript's own replaces only the first occurrence.
            has_failed_ = has_failed_ || (name == "replace" && dialect_ == Dialect::JavaScript);
            has_fractions_ = has_fractions_ || name == "toDouble" || name == "toFloat";
            term = checked(method_called(term, name, given));
        }
        if (take("as")) {
            static const QHash<QString, QString> casts{{"int", "toInteger"},
                                                       {"integer", "toInteger"},
                                                       {"long", "toLong"},
                                                       {"double", "toDouble"},
                                                       {"string", "toString"}};
            term = checked(method_called(term, casts.value(next().toLower()), {}));
        }
        return term;
    }

    /// After the opening parenthesis.
    std::vector<Term> arguments() {
        std::vector<Term> all;
        while (!has_failed_ && !take(")")) {
            if (!all.empty()) {
                need(",");
            }
            all.push_back(expression());
        }
        return all;
    }

    Term primary() {
        static const QRegularExpression whole_letter("[lL]$");
        const QString token = peek();
        if (token.isEmpty()) {
            return checked({});
        }
        if (take("(")) {
            Term inner = expression();
            need(")");
            return inner;
        }
        if (token.size() > 1 && (token[0] == '"' || token[0] == '\'')) {
            return text_literal(next());
        }
        if (token[0].isDigit()) {
            has_fractions_ = has_fractions_ || token.contains('.');
            const auto number = number_in({next().remove(whole_letter)});
            return checked(number ? std::optional(number_term(*number)) : std::nullopt);
        }
        if (is_slot(token[0])) {
            Term pasted = slots_[next()[0].unicode() - first_slot];
            pasted.type = pasted.type == Term::Type::Number || pasted.type == Term::Type::Flag
                              ? pasted.type
                              : Term::Type::Loose;
            return pasted;
        }
        if (token == "true" || token == "false") {
            return flag_term(next() == "true");
        }
        if (take("null")) {
            return script_term("null", Term::Type::Any);
        }
        return locals_.contains(token) ? locals_[next()] : call();
    }

    Term text_literal(const QString& token) {
        static const QHash<QChar, QChar> escapes{{'n', '\n'}, {'r', '\r'},  {'t', '\t'}, {'\\', '\\'},
                                                 {'"', '"'},  {'\'', '\''}, {'$', '$'}};
        std::vector<Term> parts;
        QString text;
        for (qsizetype i = 1; i + 1 < token.size(); ++i) {
            if (is_slot(token[i])) {
                parts.insert(parts.end(),
                             {text_term(std::exchange(text, {})), slots_[token[i].unicode() - first_slot]});
            } else if (token[i] == '\\') {
                has_failed_ = has_failed_ || !escapes.contains(token[i + 1]);
                text += escapes.value(token[++i]);
            } else {
                // Groovy would fill in its own variable.
                has_failed_ =
                    has_failed_ || (token[i] == '$' && token[0] == '"' && dialect_ == Dialect::Groovy);
                text += token[i];
            }
        }
        parts.push_back(text_term(text));
        std::erase_if(parts, [](const Term& each) { return each.value == ""; });
        return checked(method_called(joined(parts), "toString", {}));
    }

    QString dotted_name() {
        static const QRegularExpression package(R"(^java\.(?:util|lang)\.)");
        QString name = next();
        while (take(".")) {
            name += '.' + next();
        }
        return name.remove(package);
    }

    Term call() {
        if (tokens_.mid(at_, 8).join("") == "newDate().getTime()") {
            at_ += 8;
            return checked(library_called("Date.now", {}));
        }
        const QString name = dotted_name();
        const bool is_indexed = (name == "vars" || name == "props") && take("[");
        std::vector<Term> given;
        if (is_indexed) {
            given = {expression()};
            need("]");
        } else {
            need("(");
            given = arguments();
        }
        return checked(has_failed_ ? std::nullopt : called(is_indexed ? name + ".get" : name, given));
    }

    std::optional<Term> called(const QString& name, const std::vector<Term>& given) {
        const auto key = given.empty() ? std::nullopt : given[0].value;
        if (name == "vars.get" && key) {
            return variable_or_null(element_, *key, values_);
        }
        if ((name == "props.get" || name == "props.getProperty") && key) {
            return values_.property(element_, *key,
                                    given.size() > 1 ? std::optional(given[1]) : std::nullopt);
        }
        if (name == "vars.getIteration") {
            return operated(library_called("Number", {pass_index(element_, values_)}).value_or(Term()), "+",
                            number_term(1), false);
        }
        if (name == "ctx.getThreadNum") {
            values_.uses_user_number = true;
            return script_term("(user_number - 1)", Term::Type::Number);
        }
        has_fractions_ = has_fractions_ || name.startsWith("Double.") || name.startsWith("Float.");
        return library_called(name, given);
    }

    const Element& element_;
    Dialect dialect_;
    Values& values_;
    std::vector<Term> slots_;
    QStringList tokens_;
    QHash<QString, Term> locals_;
    std::vector<Assignment> assignments_;
    qsizetype at_ = 0;
    int depth_ = 0;
    bool has_fractions_ = false;
    bool has_failed_ = false;
};

} // namespace

Dialect dialect_of(const QString& name) {
    const QString lower = name.toLower();
    if (lower.contains("jexl")) {
        return Dialect::Jexl;
    }
    if (QStringList{"__javascript", "javascript", "js", "ecmascript", "nashorn", "rhino"}.contains(lower)) {
        return Dialect::JavaScript;
    }
    return lower.contains("beanshell") || lower == "bsh" || lower == "java" ? Dialect::Java : Dialect::Groovy;
}

std::optional<Term> expression_from(const Element& element, const std::vector<Term>& source, Dialect dialect,
                                    Values& values) {
    return FormulaParser(element, source, dialect, values).whole_expression();
}

bool assign_from_script(const Element& element, const std::vector<Term>& source, Dialect dialect,
                        Values& values) {
    return FormulaParser(element, source, dialect, values).whole_script();
}

Term variable_or_null(const Element& element, const QString& name, Values& values) {
    const Term term = values.variable(element, name);
    if (term.value) {
        return text_term(*term.value);
    }
    Term found = script_term("(text => text === " + js_string("${" + name + '}') + " ? null : text)(" +
                                 js_text(term) + ')',
                             Term::Type::Any);
    found.is_whole = term.is_whole;
    return found;
}

} // namespace kneepoint::jmx
