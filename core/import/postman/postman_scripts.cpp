#include "core/import/postman/postman_scripts.h"

#include "core/base/json_parser.h"
#include "core/import/postman/script_statements.h"
#include "core/plan/script_syntax.h"

#include <QRegularExpression>

namespace kneepoint::postman {
namespace {

/// In a pattern, NAME is a quoted text, as a group, and STORE is any of Postman's sets of variables.
QRegularExpression pattern_of(QString pattern) {
    pattern.replace("NAME", R"re(\s*["'`]([^"'`]*)["'`]\s*)re")
        .replace("STORE", R"(pm\.(?:environment|collectionVariables|globals|variables))");
    return QRegularExpression(pattern, QRegularExpression::DotMatchesEverythingOption);
}

QRegularExpression whole(const QString& pattern) {
    return pattern_of(QRegularExpression::anchoredPattern(pattern));
}

std::optional<QString> literal_in(const QString& code) {
    static const QRegularExpression single_quoted = whole(R"('([^'\\]*)')");
    if (const auto match = single_quoted.match(code.trimmed()); match.hasMatch()) {
        return match.captured(1);
    }
    const auto value = parse_json_value(code.toUtf8());
    return value && !value->is_list() && !value->is_object() ? std::optional(value->text()) : std::nullopt;
}

/// Local names are replaced by what they stand for, so that each statement can be read alone. The response's
/// JSON is written `$json`.
class ScriptConverter {
public:
    ScriptConverter(Request* request, Variables& variables) : request_(request), variables_(variables) {}

    ConvertedScript result;

    void take_all(const QString& source, int depth = 0) {
        constexpr int deepest = 10;
        for (const QString& statement : statements_in(source)) {
            if (depth == deepest || !take(statement, depth)) {
                result.left_out << name_of(statement);
            }
        }
    }

private:
    /// The rest of a statement may hold a secret.
    static QString name_of(const QString& statement) {
        static const QRegularExpression notable(R"(\b(setNextRequest|sendRequest|require|eval|CryptoJS)\b)");
        static const QRegularExpression start(R"(^(?:(?:var|let|const) )?[\w$.]*(?:\([\w$.\[\]]*\)[\w.]*)?)");
        const auto match = notable.match(statement);
        return match.hasMatch() ? match.captured() : start.match(statement).captured().left(80);
    }

    QString expanded(const QString& code) const {
        static const QRegularExpression json(
            R"(pm\.response\.json\(\)|JSON\.parse\(\s*(?:responseBody|pm\.response\.text\(\))\s*\))");
        static const QRegularExpression name(
            R"re((?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')(*SKIP)(*FAIL)|(?<![\w$.])[\w$]++)re");
        constexpr qsizetype longest = 10'000;
        QString written;
        qsizetype copied = 0;
        for (const auto& match : name.globalMatch(code)) {
            if (locals_.contains(match.captured()) && written.size() < longest) {
                written += code.mid(copied, match.capturedStart() - copied) + locals_[match.captured()];
                copied = match.capturedEnd();
            }
        }
        return QString(written + code.mid(copied))
            .replace(json, "$json")
            .replace("?.[", "[")
            .replace("?.", ".")
            .trimmed();
    }

    static std::optional<Extractor> extractor_for(const QString& code) {
        static const QRegularExpression json = whole(R"(\$json((?:\.[\w$]+|\[\d+\]|\[NAME\])*))");
        static const QRegularExpression header =
            whole(R"((?:pm\.response\.headers\.get|postman\.getResponseHeader)\(NAME\))");
        static const QRegularExpression cookie =
            whole(R"((?|pm\.cookies\.get\(NAME\)|postman\.getResponseCookie\(NAME\)\.value))");
        if (const auto match = json.match(code); match.hasMatch() && !code.endsWith(".length")) {
            return Extractor{.expression = '$' + match.captured(1).replace('`', '"')};
        }
        if (const auto match = header.match(code); match.hasMatch()) {
            return Extractor{.kind = Extractor::Kind::Header, .expression = match.captured(1)};
        }
        if (const auto match = cookie.match(code); match.hasMatch()) {
            return Extractor{.kind = Extractor::Kind::Cookie, .expression = match.captured(1)};
        }
        return code == "responseBody" || code == "pm.response.text()"
                   ? std::optional(Extractor{.kind = Extractor::Kind::Regex, .expression = "(?s).+"})
                   : std::nullopt;
    }

    /// The plan's own JavaScript for an expression that needs nothing of Postman's but its values.
    std::optional<QString> expression_for(QString code) {
        static const QRegularExpression value =
            pattern_of(R"((?:STORE\.(get|replaceIn)|postman\.(get)(?:Environment|Global)Variable)\(NAME\))");
        static const QRegularExpression foreign(
            R"re((?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\b(?:Date|Math|JSON|String|Number|parseInt|parseFloat|btoa|atob|)re"
            R"re(encodeURIComponent|decodeURIComponent|new|true|false|null|response)\b)(*SKIP)(*FAIL)|(?<![\w$.])[A-Za-z_$`])re");
        static const QRegularExpression placeholder = whole(R"(\$\{([^{}]+)\})");
        if (request_ != nullptr) {
            code.replace("$json", "response.json()")
                .replace("pm.response.text()", "response.body")
                .replace("pm.response.code", "response.status");
            code.replace(pattern_of(R"(pm\.response\.headers\.get\(NAME\))"),
                         R"(response.headers["\1".toLowerCase()])");
        }
        if (QString(code).replace(value, "0").contains(foreign)) {
            return std::nullopt;
        }
        QString written;
        qsizetype copied = 0;
        for (const auto& match : value.globalMatch(code)) {
            const bool is_name = match.captured(1) != "replaceIn";
            const QString name = placeholder
                                     .match(variables_.converted(is_name ? "{{" + match.captured(3) + "}}"
                                                                         : match.captured(3)))
                                     .captured(1);
            const bool is_generated = name == "uuid" || name.contains(':');
            if (!is_generated && !name.contains(QRegularExpression(R"(^[A-Za-z_]\w*$)"))) {
                return std::nullopt;
            }
            written += code.mid(copied, match.capturedStart() - copied) +
                       (is_generated ? "generate(" + to_json(name) + ')' : name);
            copied = match.capturedEnd();
        }
        written += code.mid(copied);
        return check_expression(written) ? std::optional(written) : std::nullopt;
    }

    bool take(const QString& statement, int depth) {
        static const QRegularExpression block = whole(
            R"((?|pm\.test\(.*?,\s*(?:function\s*\w*\s*\(\s*\)|\(\s*\)\s*=>)\s*(?|\{(.*)\}|(.*))\s*\)|try\s*\{(.*)\}\s*catch\b[^{]*\{[^{}]*\}))");
        static const QRegularExpression condition = whole(
            R"(if\s*(\((?:[^()]++|(?1))*+\))\s*(?|(\{(?:[^{}]++|(?2))*+\})(?:\s*else\s*\{\s*console\.[^{}]*\})?|([^{].*)))");
        static const QRegularExpression local = whole(R"((?:(?:var|let|const)\s+)?([\w$]+)\s*=(?!=)(.*))");
        static const QRegularExpression members = whole(R"((?:var|let|const)\s*\{([\w$\s,:]*)\}\s*=(.*))");
        static const QRegularExpression harmless =
            whole(R"(console\.\w+\(.*\)|STORE\.unset\(.*\)|postman\.clear\w+\(.*\)|["']use strict["'])");
        if (const auto match = block.match(statement); match.hasMatch()) {
            take_all(match.captured(1), depth + 1);
        } else if (const auto guarded = condition.match(statement); guarded.hasMatch()) {
            return take_guarded(expanded(guarded.captured(1)), guarded.captured(2), depth);
        } else if (const auto named = local.match(statement); named.hasMatch()) {
            const QString code = expanded(named.captured(2));
            locals_[named.captured(1)] =
                code.contains(QRegularExpression(R"([-+*/|&?])")) && !extractor_for(code) ? '(' + code + ')'
                                                                                          : code;
            return !code.contains(QRegularExpression(R"(\b(sendRequest|require|function)\b|=>)"));
        } else if (const auto several = members.match(statement); several.hasMatch()) {
            const QString code = expanded(several.captured(2));
            for (const QString& member : several.captured(1).split(',', Qt::SkipEmptyParts)) {
                locals_[member.section(':', -1).trimmed()] = code + '.' + member.section(':', 0, 0).trimmed();
            }
        } else {
            const QString code = expanded(statement);
            return statement.contains(harmless) || take_setting(code) ||
                   (request_ != nullptr && take_check(code));
        }
        return true;
    }

    /// Scripts guard against a failed response, which fails the step here.
    bool take_guarded(const QString& condition, const QString& body, int depth) {
        static const QRegularExpression success =
            whole(R"((?:pm\.response\.code|responseCode\.code)\s*(?:===?\s*2\d\d|>=\s*200|<\s*[34]00))");
        static const QRegularExpression is_there(R"(\s*!==?\s*(?:undefined|null)$)");
        bool tests_value = false;
        for (QString part : condition.mid(1).chopped(1).split(QRegularExpression(R"(&&|\|\|)"))) {
            part = part.trimmed().remove(is_there);
            tests_value = tests_value || extractor_for(part);
            if (!part.contains(success) && !extractor_for(part)) {
                return false;
            }
        }
        const bool was_optional = std::exchange(is_optional_, is_optional_ || tests_value);
        take_all(body.startsWith('{') ? body.mid(1).chopped(1) : body, depth + 1);
        is_optional_ = was_optional;
        return true;
    }

    bool take_setting(const QString& code) {
        static const QRegularExpression setting =
            whole(R"((?:STORE\.set|postman\.set(?:Environment|Global)Variable)\(NAME,(.*)\))");
        const auto match = setting.match(code);
        if (!match.hasMatch()) {
            return false;
        }
        const QString name = variable_name_for(match.captured(1));
        static const QRegularExpression outranked(
            R"(^(pm\.collectionVariables|pm\.globals|postman\.setGlobal))");
        if (code.contains(outranked) && variables_.is_in_environment(name)) {
            return true;
        }
        auto extractor = request_ != nullptr ? extractor_for(match.captured(2).trimmed()) : std::nullopt;
        if (extractor) {
            extractor->name = name;
            extractor->keeps_old = is_optional_;
        }
        if (extractor && check_extractor(*extractor)) {
            request_->extract.push_back(*extractor);
        } else if (const auto expression = expression_for(match.captured(2).trimmed())) {
            result.values.values.emplace_back(name, *expression);
        } else {
            return false;
        }
        variables_.note_set_by_script(name);
        return true;
    }

    bool take_check(const QString& code) {
        static const QRegularExpression status = whole(
            R"((?|pm\.response\.to\.(?:have\.status|be\.oneOf)\(\[?([\d\s,]+)\]?\))"
            R"(|pm\.expect\(pm\.response\.code\)(?:\.to|\.be|\.deep)*\.(?:eql?|equals?|oneOf)\(\[?([\d\s,]+)\]?\))"
            R"(|pm\.expect\(pm\.response\)\.to\.have\.status\((\d+)\)|tests\[.*\]\s*=\s*responseCode\.code\s*===?\s*(\d+)))");
        static const QRegularExpression named_status =
            whole(R"(pm\.response\.to\.(?|be\.(\w+)|have\.status\(NAME\)|not\.be\.(error))(?:\(\))?)");
        static const QRegularExpression header = whole(R"(pm\.response\.to\.have\.header\(NAME(?:,NAME)?\))");
        static const QRegularExpression old_contains =
            whole(R"(tests\[.*\]\s*=\s*responseBody\.has\(NAME\))");
        static const QRegularExpression expectation =
            whole(R"(pm\.expect\((.*?)\)((?:\.(?:to|be|have|deep|not))+)\.(\w+)(?:\((.*)\))?)");
        static const QHash<QString, std::vector<int>> statuses{
            {"ok", {200}},         {"created", {201}},
            {"accepted", {202}},   {"success", {200, 201, 202, 203, 204, 205, 206}},
            {"badrequest", {400}}, {"unauthorized", {401}},
            {"forbidden", {403}},  {"notfound", {404}}};
        Expect& expect = request_->expect;
        const QString word = named_status.match(code).captured(1).toLower();
        if (const auto match = status.match(code); match.hasMatch()) {
            expect.status.clear();
            for (const QString& number : match.captured(1).split(',', Qt::SkipEmptyParts)) {
                expect.status.push_back(number.toInt());
            }
        } else if (statuses.contains(word)) {
            expect.status = statuses[word];
        } else if (word == "json") {
            expect.headers.emplace_back("Content-Type", "json");
        } else if (const auto named = header.match(code); named.hasMatch()) {
            expect.headers.emplace_back(named.captured(1), as_literal(named.captured(2)));
        } else if (const auto text = old_contains.match(code); text.hasMatch()) {
            expect.contains << as_literal(text.captured(1));
        } else if (const auto parts = expectation.match(code); parts.hasMatch()) {
            return take_expectation(parts.captured(1).trimmed(), parts.captured(2).contains("not"),
                                    parts.captured(3), parts.captured(4));
        } else {
            return code.startsWith("pm.response.to.not.be.error");
        }
        return true;
    }

    bool take_expectation(const QString& subject, bool is_negated, const QString& verb,
                          const QString& argument) {
        static const QRegularExpression stored = whole(R"(STORE\.get\(NAME\))");
        Expect& expect = request_->expect;
        const auto source = extractor_for(subject);
        const auto variable = stored.match(argument.trimmed());
        const auto literal = literal_in(argument);
        const auto wanted = variable.hasMatch()
                                ? std::optional(variables_.converted("{{" + variable.captured(1) + "}}"))
                            : literal ? std::optional(as_literal(*literal))
                                      : std::nullopt;
        const bool equals =
            QStringList{"eql", "eq", "equal", "equals"}.contains(verb) && !is_negated && wanted;
        const bool includes =
            QStringList{"include", "includes", "contain", "contains"}.contains(verb) && wanted;
        const bool is_json = source && source->kind == Extractor::Kind::Json;
        if (subject == "pm.response.responseTime" && (verb == "below" || verb == "lessThan") && !is_negated &&
            argument.toDouble() > 0) {
            expect.max_ms = argument.toDouble();
        } else if (source && source->kind == Extractor::Kind::Regex && includes) {
            (is_negated ? expect.lacks : expect.contains) << *wanted;
        } else if (source && source->kind == Extractor::Kind::Header && (equals || includes) && !is_negated) {
            expect.headers.emplace_back(source->expression, *wanted);
        } else if (is_json && (equals || (!is_negated && (verb == "true" || verb == "false")))) {
            expect.json.emplace_back(source->expression, wanted.value_or(verb));
        } else if (is_json && (is_negated ? verb == "undefined" : verb == "exist")) {
            expect.has << source->expression;
        } else if (is_json && !is_negated && verb == "property" && literal) {
            expect.has << source->expression + '[' + to_json(*literal) + ']';
        } else {
            return false;
        }
        return true;
    }

    Request* request_;
    Variables& variables_;
    QHash<QString, QString> locals_;
    /// Within a test of whether the value is there.
    bool is_optional_ = false;
};

} // namespace

ConvertedScript convert_script(const QString& source, Request* request, Variables& variables) {
    ScriptConverter converter(request, variables);
    converter.take_all(source);
    converter.result.left_out.removeDuplicates();
    return converter.result;
}

} // namespace kneepoint::postman
