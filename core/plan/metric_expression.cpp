#include "core/plan/metric_expression.h"

#include "core/base/text_scanner.h"

#include <algorithm>
#include <array>

namespace kneepoint {
namespace {

class MetricParser {
public:
    using Kind = MetricExpression::Kind;

    explicit MetricParser(const QString& text) : in_(text) {}

    Result<MetricExpression> parse() {
        MetricExpression whole = operation(0);
        if (in_.skip_spaces(); !in_.at_end()) {
            in_.fail(QObject::tr("write +, -, *, / or \"or\", or end here"));
        }
        return in_.result(std::move(whole), QObject::tr("an expression of metrics"));
    }

private:
    MetricExpression operation(int binding) {
        struct Operator {
            int binding;
            QStringView word;
            Kind kind;
        };
        static constexpr std::array<Operator, 5> operators{{{0, u"or ", Kind::Or},
                                                            {1, u"+", Kind::Add},
                                                            {1, u"-", Kind::Subtract},
                                                            {2, u"*", Kind::Multiply},
                                                            {2, u"/", Kind::Divide}}};
        if (binding > operators.back().binding) {
            return operand();
        }
        MetricExpression left = operation(binding + 1);
        const auto is_next = [&](const Operator& each) {
            return each.binding == binding && in_.take_after_spaces(each.word);
        };
        for (const Operator* next = nullptr;
             (next = std::ranges::find_if(operators, is_next)) != operators.end();) {
            MetricExpression joined{next->kind};
            joined.operands.push_back(std::move(left));
            joined.operands.push_back(operation(binding + 1));
            left = std::move(joined);
        }
        return left;
    }

    MetricExpression operand() {
        static const QRegularExpression number(R"(\d+(\.\d+)?([eE][-+]?\d+)?)");
        if (in_.take_after_spaces(u"(")) {
            return closed(operation(0));
        }
        if (const QString digits = in_.take(number); !digits.isEmpty()) {
            return {Kind::Number, digits.toDouble()};
        }
        for (const auto& [word, kind] : {std::pair(u"sum(", Kind::Sum),
                                         {u"max(", Kind::Max},
                                         {u"min(", Kind::Min},
                                         {u"count(", Kind::Count}}) {
            if (in_.take(word)) {
                return closed(series(kind));
            }
        }
        return series(Kind::Sum);
    }

    MetricExpression series(Kind kind) {
        static const QRegularExpression name(R"([A-Za-z_:][\w:.]*)");
        MetricExpression found{.kind = kind, .is_rate = in_.take_after_spaces(u"rate(")};
        in_.skip_spaces();
        found.metric = in_.take(name);
        if (found.metric.isEmpty()) {
            in_.fail(QObject::tr("write a metric's name or a number"));
        }
        if (in_.take_after_spaces(u"{")) {
            do {
                in_.skip_spaces();
                found.tests.push_back(label_test(in_.take(name)));
            } while (in_.take_after_spaces(u","));
            in_.expect(u"}");
        }
        if (in_.peek() == '[') {
            in_.fail(QObject::tr("leave out the range, since a rate is taken between two readings"));
        }
        return found.is_rate ? closed(found) : found;
    }

    MetricExpression::LabelTest label_test(const QString& label) {
        static const QRegularExpression relation("=~|!~|!=|=");
        static const QRegularExpression in_quotes(R"("[^"]*"|'[^']*')");
        in_.skip_spaces();
        const QString sign = in_.take(relation);
        in_.skip_spaces();
        const QString written = in_.take(in_quotes);
        const QString value = written.mid(1, written.size() - 2);
        const QRegularExpression pattern(QRegularExpression::anchoredPattern(
            sign.endsWith('~') ? value : QRegularExpression::escape(value)));
        if (label.isEmpty() || sign.isEmpty() || written.isEmpty() || !pattern.isValid()) {
            in_.fail(QObject::tr(R"(write a label's test, such as pool="main" or mode=~"idle|iowait")"));
        }
        return {label, pattern, sign.startsWith('!')};
    }

    MetricExpression closed(MetricExpression inner) {
        in_.expect(u")");
        return inner;
    }

    TextScanner in_;
};

} // namespace

Result<MetricExpression> parse_metric_expression(const QString& text) {
    // The length also bounds the parser's depth.
    constexpr int longest = 500;
    if (text.size() > longest) {
        return bad_input(QObject::tr("An expression of metrics may have %1 characters.").arg(longest));
    }
    return text.isEmpty() ? MetricExpression() : MetricParser(text).parse();
}

std::vector<const MetricExpression*> selectors_in(const MetricExpression& expression) {
    std::vector<const MetricExpression*> found;
    if (!expression.metric.isEmpty()) {
        found.push_back(&expression);
    }
    for (const MetricExpression& operand : expression.operands) {
        std::ranges::copy(selectors_in(operand), std::back_inserter(found));
    }
    return found;
}

} // namespace kneepoint
