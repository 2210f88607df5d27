#include "core/base/json_path_parser.h"

#include "core/base/text_scanner.h"

#include <QObject>

#include <array>

namespace kneepoint::json_path {
namespace {

class QueryParser : TextScanner {
public:
    QueryParser(const QString& text, Grammar grammar)
        : TextScanner(text), is_lenient_(grammar == Grammar::Lenient) {}

    Result<Query> parse() {
        Query query;
        if (!text().isValidUtf16()) {
            fail(QObject::tr("remove the half of a surrogate pair"));
        } else if (!take(u"$")) {
            if (!is_lenient_ || at_end()) {
                fail(QObject::tr("start with $, as in $.items[0].id"));
            } else if (peek() != '.' && peek() != '[') {
                add(query, {{shorthand()}});
            }
        }
        segments(query);
        if (!at_end()) {
            fail(QObject::tr("write .name, ['name'] or [0] here, or end the path"));
        }
        return result(std::move(query), QObject::tr("a JSON path"));
    }

private:
    using Kind = Expression::Kind;
    static constexpr int max_depth = 32;

    static void add(Query& query, Segment segment) {
        const Selector& first = segment.selectors.front();
        query.is_singular = query.is_singular && !segment.is_descendant && segment.selectors.size() == 1 &&
                            (std::holds_alternative<QString>(first) || std::holds_alternative<qint64>(first));
        query.segments.push_back(std::move(segment));
    }

    void segments(Query& query) {
        while (true) {
            const qsizetype before = position();
            skip_spaces();
            if (take(u"..")) {
                add(query, {take(u"[") ? bracketed() : std::vector{shorthand()}, true});
            } else if (take(u"[") || (is_lenient_ && take(u".["))) {
                add(query, {bracketed()});
            } else if (take(u".")) {
                add(query, {{shorthand()}});
            } else {
                move_to(before);
                return;
            }
        }
    }

    Selector shorthand() {
        static const QRegularExpression strict(R"([A-Za-z_\x{80}-\x{10ffff}][\w\x{80}-\x{10ffff}]*)");
        static const QRegularExpression lenient(R"([-:$\w\x{80}-\x{10ffff}]+)");
        if (take(u"*")) {
            return Wildcard{};
        }
        const QString name = take(is_lenient_ ? lenient : strict);
        if (name.isEmpty()) {
            fail(QObject::tr("write a name or * here; a name with other signs is written as ['a b']"));
        }
        return name;
    }

    std::vector<Selector> bracketed() {
        std::vector<Selector> selectors;
        do {
            skip_spaces();
            selectors.push_back(selector());
        } while (take_after_spaces(u","));
        expect(u"]");
        return selectors;
    }

    Selector selector() {
        if (at_quote()) {
            return quoted();
        }
        if (take(u"*")) {
            return Wildcard{};
        }
        if (take(u"?")) {
            return std::make_shared<const Expression>(as_test(disjunction()));
        }
        Slice slice{integer()};
        if (!take_after_spaces(u":")) {
            if (!slice.start) {
                fail(QObject::tr("write a name in quotes, an index, a slice, * or a ?filter here"));
            }
            return slice.start.value_or(0);
        }
        slice.end = integer();
        if (take_after_spaces(u":")) {
            slice.step = integer().value_or(1);
        }
        return slice;
    }

    std::optional<qint64> integer() {
        static const QRegularExpression digits("-?[0-9]+");
        constexpr qint64 max_exact = (qint64{1} << 53) - 1;
        skip_spaces();
        const QString written = take(digits);
        if (written.isEmpty()) {
            return std::nullopt;
        }
        const qint64 number = written.toLongLong();
        if (QString::number(number) != written || number > max_exact || number < -max_exact) {
            fail_at(position() - written.size(),
                    QObject::tr("write a whole number below 2^53, with no leading zero"));
        }
        return number;
    }

    QString quoted() {
        const qsizetype start = position();
        const QChar quote = next();
        QString content;
        while (!at_end() && peek() != quote) {
            if (peek() < ' ') {
                fail(QObject::tr("write a control character as an escape, such as \\n"));
            }
            content += take(u"\\") ? escaped(quote) : next();
        }
        if (next() != quote) {
            fail_at(start, QObject::tr("close this quote"));
        } else if (!QStringView(content).isValidUtf16()) {
            fail_at(start, QObject::tr("write both halves of the surrogate pair"));
        }
        return content;
    }

    QChar escaped(QChar quote) {
        static const QRegularExpression code("u[0-9a-fA-F]{4}");
        if (const QString written = take(code); !written.isEmpty()) {
            return QChar(written.mid(1).toUShort(nullptr, 16));
        }
        if (const qsizetype i = QStringView(u"bfnrt/\\").indexOf(peek()); i >= 0) {
            next();
            return QStringView(u"\b\f\n\r\t/\\")[i];
        }
        if (peek() != quote) {
            fail(QObject::tr("this is not an escape; write \\\\ for a backslash"));
        }
        return next();
    }

    static Expression applied(Kind kind, Expression operand) {
        Expression whole{kind};
        whole.operands.push_back(std::move(operand));
        return whole;
    }

    static bool gives_value(const Expression& expression) {
        const Kind kind = expression.kind;
        return kind == Kind::Literal || kind == Kind::Length || kind == Kind::Count || kind == Kind::ValueOf;
    }

    Expression as_test(Expression expression) {
        if (gives_value(expression)) {
            fail(QObject::tr("compare the value before this with something, as in length(@.a) > 0"));
        }
        return expression;
    }

    Expression as_value(Expression expression) {
        if (!gives_value(expression) && !(expression.kind == Kind::Nodes && expression.query.is_singular)) {
            fail(QObject::tr("one value is needed before this, such as 1, 'a', @.a[0] or count(@.*)"));
        }
        return expression;
    }

    Expression joined(Kind kind, QStringView sign, Expression (QueryParser::*part)()) {
        Expression first = (this->*part)();
        if (!take_after_spaces(sign)) {
            return first;
        }
        Expression whole = applied(kind, as_test(std::move(first)));
        do {
            whole.operands.push_back(as_test((this->*part)()));
        } while (take_after_spaces(sign));
        return whole;
    }

    Expression disjunction() {
        if (++depth_ > max_depth) {
            fail(QObject::tr("nest filters and brackets at most %1 deep").arg(max_depth));
            return {};
        }
        Expression whole = joined(Kind::Or, u"||", &QueryParser::conjunction);
        --depth_;
        return whole;
    }

    Expression conjunction() { return joined(Kind::And, u"&&", &QueryParser::comparison); }

    Expression comparison() {
        static constexpr std::array<std::pair<QStringView, Kind>, 6> signs{{{u"==", Kind::Equal},
                                                                            {u"!=", Kind::NotEqual},
                                                                            {u"<=", Kind::LessOrEqual},
                                                                            {u">=", Kind::LessOrEqual},
                                                                            {u"<", Kind::Less},
                                                                            {u">", Kind::Less}}};
        if (take_after_spaces(u"!")) {
            return applied(Kind::Not, as_test(operand()));
        }
        Expression left = operand();
        for (const auto& [sign, kind] : signs) {
            if (take_after_spaces(sign)) {
                Expression whole = applied(kind, as_value(std::move(left)));
                whole.operands.push_back(as_value(operand()));
                if (sign.startsWith('>')) {
                    std::swap(whole.operands[0], whole.operands[1]);
                }
                return whole;
            }
        }
        if (peek() == '=') {
            fail(QObject::tr("write == to compare, or match(@.a, 'pattern') for a pattern"));
        }
        return left;
    }

    Expression operand() {
        static const QRegularExpression word("[a-z][a-z_0-9]*");
        if (take_after_spaces(u"(")) {
            // The wrapper makes this a test, so that `(@.a) == 1` is refused.
            Expression inner = applied(Kind::And, as_test(disjunction()));
            expect(u")");
            return inner;
        }
        if (peek() == '@' || peek() == '$') {
            Expression nodes{Kind::Nodes};
            nodes.query.is_relative = next() == '@';
            segments(nodes.query);
            return nodes;
        }
        const qsizetype start = position();
        if (const QString name = take(word); !name.isEmpty() && take(u"(")) {
            return call(name, start);
        }
        move_to(start);
        return {.literal = literal()};
    }

    Value literal() {
        static const QRegularExpression number(R"(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)");
        if (at_quote()) {
            return quoted();
        }
        if (const QString written = take(number); !written.isEmpty()) {
            bool is_whole = false;
            const qint64 whole = written.toLongLong(&is_whole);
            return is_whole ? Value(whole) : Value(Value::Decimal{written.toDouble(), written});
        }
        if (take(u"true")) {
            return true;
        }
        if (take(u"false")) {
            return false;
        }
        if (!take(u"null")) {
            fail(QObject::tr("write @.name, a number, text in quotes, true, false, null or a function here"));
        }
        return {};
    }

    Expression call(const QString& name, qsizetype start) {
        Expression whole;
        if (name == "length") {
            whole = applied(Kind::Length, as_value(disjunction()));
        } else if (name == "count" || name == "value") {
            whole = applied(name == "count" ? Kind::Count : Kind::ValueOf, disjunction());
            if (whole.operands[0].kind != Kind::Nodes) {
                fail_at(start, QObject::tr("give this function a path, as in %1(@.*)").arg(name));
            }
        } else if (name == "match" || name == "search") {
            whole = applied(name == "match" ? Kind::Match : Kind::Search, as_value(disjunction()));
            expect(u",");
            whole.operands.push_back(as_value(disjunction()));
            if (const auto* pattern = whole.operands[1].literal.get_if<QString>()) {
                whole.pattern.emplace(*pattern, name == "match" ? IRegexp::Extent::WholeText
                                                                : IRegexp::Extent::Anywhere);
            }
        } else {
            fail_at(start, QObject::tr("use one of the functions length, count, match, search and value"));
        }
        expect(u")");
        return whole;
    }

    bool is_lenient_;
    int depth_ = 0;
};

} // namespace

Result<Query> parse_query(const QString& text, Grammar grammar) {
    return QueryParser(text, grammar).parse();
}

} // namespace kneepoint::json_path
