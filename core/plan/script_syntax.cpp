#include "core/plan/script_syntax.h"

#include <QObject>
#include <QRegularExpression>
#include <QSet>

#include <ranges>

namespace kneepoint {
namespace {

using TokenKind = ScriptToken::Kind;

bool is_keyword(QStringView name) {
    static const QSet<QString> keywords = [] {
        const QStringList words = QString("arguments break case catch class const continue debugger default "
                                          "delete do else enum eval export "
                                          "extends false finally for function if implements import in "
                                          "instanceof interface let new null "
                                          "package private protected public return static super switch this "
                                          "throw true try typeof var void "
                                          "while with yield")
                                      .split(' ');
        return QSet(words.begin(), words.end());
    }();
    return keywords.contains(name.toString());
}

/// After an operand, a slash divides. Anywhere else it starts a regular expression.
bool ends_operand(const ScriptToken& token) {
    if (token.kind == TokenKind::Sign) {
        return token.text == u")" || token.text == u"]" || token.text == u"++" || token.text == u"--";
    }
    return token.kind == TokenKind::Name ? !is_keyword(token.text) : !token.text.endsWith(u"${");
}

std::vector<ScriptToken> code_tokens(const QString& source) {
    std::vector<ScriptToken> tokens = script_tokens(source);
    std::erase_if(tokens, [](const ScriptToken& token) { return token.kind == TokenKind::Comment; });
    return tokens;
}

/// Empty outside the tokens.
QStringView text_at(const std::vector<ScriptToken>& tokens, std::size_t index) {
    return index < tokens.size() ? tokens[index].text : QStringView();
}

bool is_property(const std::vector<ScriptToken>& tokens, std::size_t index) {
    return text_at(tokens, index - 1) == u"." || text_at(tokens, index - 1) == u"?.";
}

int depth_change(const ScriptToken& token) {
    return token.kind != TokenKind::Sign ? 0
                                         : int{QStringView(u"([{").contains(token.text)} -
                                               int{QStringView(u")]}").contains(token.text)};
}

} // namespace

std::vector<ScriptToken> script_tokens(const QString& source) {
    // Its groups are in the order of `Kind`.
    static const QRegularExpression any(
        R"re(([\p{L}_$][\p{L}\p{N}_$]*+)|(\.?\d(?:[eE][-+]|[\w.])*+))re"
        R"re(|("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\$]++|\\.|\$(?!\{))*+(?:`|\$\{)?))re"
        R"re(|((*FAIL))|(//[^\n]*+|/\*.*?(?:\*/|$)))re"
        R"re(|(\.\.\.|\?\.(?!\d)|=>|\+\+|--|(?:\*\*|<<|>>>?|&&|\|\||\?\?|[=!]=|[-+*/%&|^<>=!])=?|\S))re",
        QRegularExpression::DotMatchesEverythingOption);
    static const QRegularExpression pattern(R"(\G/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/\w*)");
    static const QRegularExpression template_rest(R"(\G\}(?:[^`\\$]++|\\.|\$(?!\{))*+(?:`|\$\{)?)",
                                                  QRegularExpression::DotMatchesEverythingOption);
    // The text is checked once, and not again for each token.
    const auto match_from = [&](const QRegularExpression& form, qsizetype from) {
        return form.match(source, from, QRegularExpression::NormalMatch,
                          QRegularExpression::DontCheckSubjectStringMatchOption);
    };
    std::vector<ScriptToken> tokens;
    // For each open brace, whether it opened an expression in a template literal.
    std::vector<bool> braces;
    bool after_operand = false;
    ScriptToken token;
    for (auto match = any.match(source); match.hasMatch();
         match = match_from(any, token.from + token.text.size())) {
        const qsizetype from = match.capturedStart();
        token.line += static_cast<int>(QStringView(source).sliced(token.from, from - token.from).count('\n'));
        token.kind = static_cast<TokenKind>(match.lastCapturedIndex() - 1);
        if (token.kind == TokenKind::Sign && source[from] == '/' && !after_operand &&
            match_from(pattern, from).hasMatch()) {
            match = match_from(pattern, from);
            token.kind = TokenKind::Pattern;
        } else if (source[from] == '}' && !braces.empty()) {
            if (braces.back()) {
                match = match_from(template_rest, from);
                token.kind = TokenKind::Text;
            }
            braces.pop_back();
        }
        token.from = from;
        token.text = QStringView(source).sliced(from, match.capturedLength());
        if (token.text == u"{" || (token.kind == TokenKind::Text && token.text.endsWith(u"${"))) {
            braces.push_back(token.kind == TokenKind::Text);
        }
        after_operand = token.kind == TokenKind::Comment ? after_operand : ends_operand(token);
        tokens.push_back(token);
    }
    return tokens;
}

ScriptNames names_in_script(const QString& source) {
    static const QRegularExpression assignment(R"(^(\+\+|--|([-+*/%&|^]|\*\*|<<|>>>?|&&|\|\||\?\?)?=)$)");
    const std::vector<ScriptToken> tokens = code_tokens(source);
    ScriptNames names;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].kind != TokenKind::Name || is_property(tokens, i) || is_keyword(tokens[i].text)) {
            continue;
        }
        if (tokens[i].text != u"vars") {
            names.bare << tokens[i].text.toString();
            continue;
        }
        const bool is_dotted = is_property(tokens, i + 2);
        const QStringView key = text_at(tokens, i + 2);
        if (!is_dotted && !(text_at(tokens, i + 1) == u"[" && text_at(tokens, i + 3) == u"]" &&
                            tokens[i + 2].kind == TokenKind::Text && key.size() > 1 && !key.contains('\\'))) {
            names.uses_any_var = true;
            continue;
        }
        names.vars << (is_dotted ? key : key.sliced(1).chopped(1)).toString();
        if (text_at(tokens, i + (is_dotted ? 3 : 4)).toString().contains(assignment)) {
            names.assigned << names.vars.back();
        }
    }
    names.bare.removeDuplicates();
    names.vars.removeDuplicates();
    return names;
}

QString fault_in_script_pattern(QStringView pattern) {
    static const QRegularExpression unsupported(
        R"((?:\\[^pP]|\[(?:[^\]\\]|\\.)*\])(*SKIP)(*FAIL)|\(\?<|\\[pP]\{)");
    return pattern.toString().contains(unsupported)
               ? QObject::tr(
                     "a script's patterns cannot have lookbehind, named groups or \\p. Use a numbered group, "
                     "or a \"regex\" extractor, which has them all")
               : QString();
}

Result<> check_script(const QString& source) {
    static const QRegularExpression whole_number(R"(^(\d+|0[xX][[:xdigit:]]+)n?$)");
    constexpr qulonglong largest_exact = 1ULL << 53;
    for (const ScriptToken& token : code_tokens(source)) {
        QString fault;
        if (token.kind == TokenKind::Pattern) {
            fault = fault_in_script_pattern(token.text);
        } else if (token.kind == TokenKind::Number && token.text.toString().contains(whole_number)) {
            bool is_read = false;
            if (token.text.toULongLong(&is_read, token.text.contains('x', Qt::CaseInsensitive) ? 16 : 10) >
                    largest_exact ||
                !is_read) {
                fault = QObject::tr("JavaScript would round this number. Put it in quotes");
            }
        }
        if (!fault.isEmpty()) {
            return bad_input(QObject::tr("Line %1: %2.").arg(QString::number(token.line), fault));
        }
    }
    return {};
}

Result<> check_expression(const QString& source) {
    const std::vector<ScriptToken> tokens = code_tokens(source);
    if (tokens.empty()) {
        return bad_input(QObject::tr("This needs a JavaScript expression, such as total > 0."));
    }
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        depth += depth_change(tokens[i]);
        if (depth == 0 && tokens[i].text == u"=") {
            return bad_input(QObject::tr("One = assigns. To compare, write ==."));
        }
        if (tokens[i].text == u"$" && text_at(tokens, i + 1) == u"{") {
            return bad_input(
                QObject::tr("In an expression a value is a variable, so write its name without ${ }."));
        }
    }
    return check_script(source);
}

QString with_loop_lines(const QString& source) {
    const std::vector<ScriptToken> tokens = code_tokens(source);
    QString marked;
    qsizetype copied = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if ((tokens[i].text != u"while" && tokens[i].text != u"for") || is_property(tokens, i) ||
            text_at(tokens, i + 1) != u"(") {
            continue;
        }
        // The token after which the loop's condition begins.
        std::size_t before = i + 1;
        int depth = 1;
        while (tokens[i].text == u"for" && depth > 0 && before + 1 < tokens.size() &&
               (depth > 1 || tokens[before].text != u";")) {
            depth += depth_change(tokens[++before]);
        }
        if (const qsizetype place = tokens[before].from + 1; depth == 1 && place > copied) {
            marked += source.mid(copied, place - copied) + QString("__loop.line=%1").arg(tokens[i].line) +
                      (text_at(tokens, before + 1) == u";" ? "" : ",");
            copied = place;
        }
    }
    return marked + source.mid(copied);
}

} // namespace kneepoint
