#include "core/markup/css_to_xpath.h"

#include "core/base/text_scanner.h"
#include "core/markup/markup_tree.h"

namespace kneepoint {
namespace {

QString xpath_literal(QString text) {
    if (!text.contains('\'')) {
        return '\'' + text + '\'';
    }
    return "concat('" + text.replace('\'', R"(',"'",')") + "')";
}

QString ascii_lower(QString text) {
    for (QChar& letter : text) {
        letter = letter.unicode() < 128 ? letter.toLower() : letter;
    }
    return text;
}

/// Translates each selector into a condition on the element that it selects, with its combinators as
/// conditions on that element's relatives. One pass over the document then gives each match once, in order.
class CssTranslator : TextScanner {
public:
    CssTranslator(const QString& selector, MarkupLanguage language)
        : TextScanner(selector), is_html_(language == MarkupLanguage::Html) {}

    Result<QString> translate() {
        const QString condition = list(&CssTranslator::complex);
        if (!at_end()) {
            fail(QObject::tr("remove \"%1\", or put a backslash before it if it is part of a name")
                     .arg(peek()));
        }
        return result(QString("/descendant::*[" + condition + ']'), QObject::tr("a CSS selector"));
    }

private:
    /// This bounds the nesting too, here and in libxml2.
    static constexpr int max_parts = 200;

    QString list(QString (CssTranslator::*selector)()) {
        QStringList conditions;
        do {
            conditions << (this->*selector)();
        } while (take_after_spaces(u","));
        return '(' + conditions.join(" or ") + ')';
    }

    /// Null at the end of a selector.
    QChar combinator() {
        const qsizetype before = position();
        skip_spaces();
        if (QStringView(u">+~").contains(peek())) {
            return next();
        }
        return position() == before || at_end() || peek() == ',' || peek() == ')' ? QChar() : QChar(' ');
    }

    static QString related(QChar sign, bool is_forward, const QString& condition) {
        const QString siblings = is_forward ? "following-sibling::*" : "preceding-sibling::*";
        switch (sign.unicode()) {
        case '>':
            return (is_forward ? "*[" : "parent::*[") + condition + ']';
        case '+':
            return siblings + "[1][" + condition + ']';
        case '~':
            return siblings + '[' + condition + "][1]";
        default:
            return (is_forward ? "descendant::*[" : "ancestor::*[") + condition + "][1]";
        }
    }

    QString complex() {
        QString condition = compound();
        for (QChar sign = combinator(); !sign.isNull(); sign = combinator()) {
            condition = compound() + " and " + related(sign, false, condition);
        }
        return condition;
    }

    /// An argument of `:has`.
    QString relative() { return relative_after(combinator()); }

    QString relative_after(QChar sign) {
        QString condition = compound();
        if (const QChar following = combinator(); !following.isNull()) {
            condition += " and " + relative_after(following);
        }
        return related(sign, true, condition);
    }

    bool count_part() {
        if (++parts_ > max_parts) {
            fail(QObject::tr("shorten the selector to at most %1 parts").arg(max_parts));
        }
        return !at_end();
    }

    QString compound() {
        QStringList conditions;
        skip_spaces();
        count_part();
        if (take(u"*")) {
            conditions << "true()";
        } else if (at_name()) {
            conditions << element_named(folded(name()));
        }
        while (QStringView(u"#.[:").contains(peek()) && count_part()) {
            conditions << qualifier();
        }
        if (peek() == '|') {
            fail(QObject::tr("remove the namespace and its \"|\", or use an XPath"));
        } else if (conditions.isEmpty()) {
            fail(QObject::tr("write a tag, *, #id, .class, [attribute] or :pseudo-class here"));
        }
        return conditions.join(" and ");
    }

    QString qualifier() {
        switch (next().unicode()) {
        case '#':
            return "@id=" + xpath_literal(name());
        case '.':
            return "@class and " + compared("@class", "~=", name());
        case '[':
            return attribute();
        default:
            return pseudo_class();
        }
    }

    static bool is_plain_name(const QString& written) {
        static const QRegularExpression plain(R"(\A[A-Za-z_][-\w]*\z)");
        return plain.match(written).hasMatch();
    }

    QString folded(const QString& written) const { return is_html_ ? ascii_lower(written) : written; }

    QString element_named(const QString& tag) const {
        if (is_html_ && is_plain_name(tag)) {
            return "self::" + tag;
        }
        return (tag.contains(':') ? "name()=" : "local-name()=") + xpath_literal(tag);
    }

    bool at_name() const {
        return peek().isLetterOrNumber() || peek().unicode() >= 128 || QStringView(u"-_\\").contains(peek());
    }

    QString name() {
        QString written;
        while (at_name()) {
            written += character();
        }
        if (written.isEmpty()) {
            fail(QObject::tr("write a name here"));
        }
        return written;
    }

    /// The next character, or the one that an escape stands for.
    QString character() {
        static const QRegularExpression hex("[0-9a-fA-F]{1,6}(?:\r\n|[ \t\n\r\f])?");
        if (!take(u"\\")) {
            return next();
        }
        if (const QString digits = take(hex); !digits.isEmpty()) {
            const char32_t code = digits.trimmed().toUInt(nullptr, 16);
            const bool is_valid = code != 0 && code <= QChar::LastValidCodePoint && !QChar::isSurrogate(code);
            return is_valid ? QString::fromUcs4(&code, 1) : QChar(QChar::ReplacementCharacter);
        }
        if (at_end()) {
            fail(QObject::tr("write a character after the backslash"));
        }
        return take(u"\n") ? QString() : next();
    }

    QString quoted() {
        const QString quote = next();
        QString content;
        while (!at_end() && peek() != quote[0]) {
            content += character();
        }
        expect(quote);
        return content;
    }

    QString attribute() {
        static const QRegularExpression signs("[~|^$*]?=");
        static const QRegularExpression flags("[iIsS]");
        skip_spaces();
        const QString key = folded(name());
        const QString node = is_plain_name(key) ? '@' + key : "@*[name()=" + xpath_literal(key) + ']';
        if (take_after_spaces(u"]")) {
            return node;
        }
        const QString sign = take(signs);
        if (sign.isEmpty() && !at_end()) {
            fail(QObject::tr("replace \"%1\" with ], =, ~=, |=, ^=, $= or *=").arg(peek()));
        }
        skip_spaces();
        const QString value = at_quote() ? quoted() : name();
        skip_spaces();
        const QString flag = take(flags).toLower();
        if (!take_after_spaces(u"]")) {
            fail(QObject::tr("write \"]\" here, or put the value in quotes"));
        }
        if (flag == "i" || (flag.isEmpty() && is_html_ && has_caseless_values(key))) {
            return node + " and " + compared(lowered(node), sign, ascii_lower(value));
        }
        return node + " and " + compared(node, sign, value);
    }

    static bool has_caseless_values(const QString& key) {
        return is_among(
            key.toStdString(),
            " accept accept-charset align alink axis bgcolor charset checked clear codetype color "
            "compact declare defer dir direction disabled enctype face frame hreflang http-equiv lang "
            "language link media "
            "method multiple nohref noresize noshade nowrap readonly rel rev rules scope scrolling selected "
            "shape target "
            "text type valign valuetype vlink ");
    }

    static QString lowered(const QString& node) {
        return "translate(" + node + ",'ABCDEFGHIJKLMNOPQRSTUVWXYZ','abcdefghijklmnopqrstuvwxyz')";
    }

    static QString compared(const QString& actual, const QString& sign, const QString& value) {
        static const QRegularExpression space("[ \t\n\r\f]");
        const QString literal = xpath_literal(value);
        if (sign == "=") {
            return actual + '=' + literal;
        }
        if (sign == "|=") {
            return QString("starts-with(concat(%1,'-'),%2)").arg(actual, xpath_literal(value + '-'));
        }
        if (value.isEmpty() || (sign == "~=" && value.contains(space))) {
            return "false()";
        }
        if (sign == "~=") {
            return QString("contains(%1,%2) and contains(concat(' ',normalize-space(%1),' '),%3)")
                .arg(actual, literal, xpath_literal(' ' + value + ' '));
        }
        if (sign == "$=") {
            return QString("substring(%1,string-length(%1)-string-length(%2)+1)=%2").arg(actual, literal);
        }
        return QString(sign == "^=" ? "starts-with(%1,%2)" : "contains(%1,%2)").arg(actual, literal);
    }

    static QString place(bool is_from_end, bool is_of_type) {
        return QString("sibling-position(%1,%2)").arg(int{is_from_end}).arg(int{is_of_type});
    }

    QString pseudo_class() {
        const qsizetype start = position() - 1;
        const QString prefix = take(u":") ? ":" : "";
        const QString word = prefix + ascii_lower(name());
        const bool has_argument = take(u"(");
        const QString condition = has_argument ? functional(word) : state(word);
        if (condition.isEmpty()) {
            fail_at(start,
                    QObject::tr("remove :%1, which is not supported").arg(has_argument ? word + "()" : word));
        } else if (has_argument) {
            expect(u")");
        }
        return condition;
    }

    /// Empty for a pseudo-class that is not supported.
    QString state(const QString& word) const {
        static const QRegularExpression edge("^(first|last|only)-(child|of-type)$");
        if (const auto match = edge.match(word); match.hasMatch()) {
            const bool is_of_type = match.captured(2) == "of-type";
            const QString test = place(match.captured(1) == "last", is_of_type) + "=1";
            return match.captured(1) == "only" ? test + " and " + place(true, is_of_type) + "=1" : test;
        }
        if (word == "empty") {
            return "not(*[1] or text()[1])";
        }
        if (word == "root") {
            return "not(parent::*)";
        }
        if (word == "checked") {
            return QString("(@checked and %1 and (%2='checkbox' or %2='radio') or @selected and %3)")
                .arg(element_named("input"), lowered("@type"), element_named("option"));
        }
        return word == "disabled" ? disabled() : QString();
    }

    /// A disabled fieldset disables the controls in it, except those in its first legend.
    QString disabled() const {
        QStringList controls;
        for (const char* tag : {"input", "button", "select", "textarea", "fieldset"}) {
            controls << element_named(tag);
        }
        return QString(
                   "((%1) and (@disabled or ancestor-or-self::*[parent::*[@disabled and %2] and "
                   "not(%3 and %4=1)]) or @disabled and (%5 or %6) or %5 and parent::*[@disabled and %6])")
            .arg(controls.join(" or "), element_named("fieldset"), element_named("legend"),
                 place(false, true), element_named("option"), element_named("optgroup"));
    }

    /// Empty for a pseudo-class that is not supported.
    QString functional(const QString& word) {
        static const QRegularExpression nth_word("^nth-(last-)?(child|of-type)$");
        skip_spaces();
        if (word == "not" || word == "is" || word == "where") {
            return (word == "not" ? "not" : "") + list(&CssTranslator::complex);
        }
        if (word == "has") {
            return list(&CssTranslator::relative);
        }
        if (word == "contains") {
            const QString wanted = (at_quote() ? quoted() : balanced()).simplified().toCaseFolded();
            return "contains(folded-text()," + xpath_literal(wanted) + ')';
        }
        if (word == "eq" || word == "lt" || word == "gt") {
            return sibling_index(word);
        }
        const auto match = nth_word.match(word);
        return match.hasMatch() ? nth(place(match.hasCaptured(1), match.captured(2) == "of-type"))
                                : QString();
    }

    /// The text up to the bracket that closes the argument.
    QString balanced() {
        QString content;
        for (int depth = 0; !at_end() && (depth > 0 || peek() != ')'); content += character()) {
            depth += int{peek() == '('} - int{peek() == ')'};
        }
        return content;
    }

    /// As in jsoup, the index is that among the element's siblings, from 0.
    QString sibling_index(const QString& word) {
        static const QRegularExpression digits("[0-9]{1,9}");
        static const std::map<QString, QString> signs{{"eq", "="}, {"lt", "<"}, {"gt", ">"}};
        const QString index = take(digits);
        if (index.isEmpty()) {
            fail(QObject::tr("give :%1() a whole number, from 0").arg(word));
        }
        return place(false, false) + " - 1" + signs.at(word) + index;
    }

    QString nth(const QString& position) {
        static const QRegularExpression formula(
            R"((?i)odd|even|[-+]?\d{0,9}n(?:\s*[-+]\s*\d{1,9})?|[-+]?\d{1,9})");
        QString written = take(formula).toLower().simplified().remove(' ');
        if (written.isEmpty()) {
            fail(QObject::tr("write a number, odd, even or a formula such as 2n+1"));
        } else if (take_after_spaces(u"of")) {
            fail(QObject::tr("remove \"of\" and its selector, which are not supported"));
        }
        const QStringList terms = written.replace("odd", "2n+1").replace("even", "2n").split('n');
        const int offset = terms.back().toInt();
        int step = 0;
        if (terms.size() == 2) {
            const bool has_factor = !terms[0].isEmpty() && terms[0].back().isDigit();
            step = (has_factor ? terms[0] : terms[0] + '1').toInt();
        }
        if (step == 0) {
            return position + '=' + QString::number(offset);
        }
        return QString("%1%2%3 and (%1 - %3) mod %4=0")
            .arg(position, step > 0 ? ">=" : "<=", QString::number(offset), QString::number(step));
    }

    bool is_html_;
    int parts_ = 0;
};

} // namespace

Result<QString> css_to_xpath(const QString& selector, MarkupLanguage language) {
    return CssTranslator(selector, language).translate();
}

} // namespace kneepoint
