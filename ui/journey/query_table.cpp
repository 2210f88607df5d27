#include "ui/journey/query_table.h"

#include "ui/journey/plan_form.h"

namespace kneepoint {
namespace {

/// Changes only the text between the placeholders.
QString with_literals(const QString& text, const std::function<QString(const QString&)>& change) {
    QString result;
    for (const Segment& segment : parse_template(text)) {
        const auto* placeholder = std::get_if<Placeholder>(&segment);
        result +=
            placeholder != nullptr ? placeholder->written() : as_literal(change(std::get<QString>(segment)));
    }
    return result;
}

/// Splits at a sign, unless that is within a placeholder.
QStringList split_at(const QString& text, QChar sign) {
    return with_literals(text, [sign](QString literal) { return literal.replace(sign, QChar(0)); })
        .split(QChar(0));
}

struct SplitUrl {
    QString start;
    QStringList parameters;
    /// With its #.
    QString fragment;

    explicit SplitUrl(const QString& url) {
        const QStringList at_fragment = split_at(url, '#');
        const QStringList at_query = split_at(at_fragment.front(), '?');
        start = at_query.front();
        parameters = split_at(at_query.mid(1).join('?'), '&');
        parameters.removeAll(QString());
        fragment = at_fragment.size() > 1 ? '#' + at_fragment.mid(1).join('#') : QString();
    }
};

/// The name, the value, and the parameter as it was written.
TableRow row_of_parameter(const QString& parameter) {
    const auto decoded = [](const QString& text) {
        return with_literals(text, [](QString literal) {
            return QUrl::fromPercentEncoding(literal.replace('+', ' ').toUtf8());
        });
    };
    const QStringList sides = split_at(parameter, '=');
    return {decoded(sides.front()), decoded(sides.mid(1).join('=')), parameter};
}

QString parameter_of(const TableRow& row) {
    if (row.size() > 2 && row_of_parameter(row[2]) == row) {
        return row[2];
    }
    const auto encoded = [](const QString& text) {
        return with_literals(text, [](const QString& literal) {
            return QString::fromLatin1(QUrl::toPercentEncoding(literal, ":/,@*"));
        });
    };
    return encoded(row[0]) + '=' + encoded(row[1]);
}

} // namespace

int count_query_parameters(const QString& url) {
    return static_cast<int>(SplitUrl(url).parameters.size());
}

void add_query_table(PlanForm& form) {
    const Binding<QString> url = form.at(&Request::url);
    form.add_table(
        {"query", QObject::tr("Query")},
        {{QObject::tr("Parameter"),
          TableColumn::Kind::Template,
          2,
          {},
          fixed_hint(QObject::tr("such as page"))},
         {QObject::tr("Value"), TableColumn::Kind::Template, 4}},
        [url](const Plan& plan) {
            TableRows rows;
            std::ranges::transform(SplitUrl(url.get(plan)).parameters, std::back_inserter(rows),
                                   row_of_parameter);
            return rows;
        },
        [url](Plan& plan, const TableRows& rows) {
            const SplitUrl old(url.get(plan));
            QStringList parameters;
            std::ranges::transform(rows, std::back_inserter(parameters), parameter_of);
            url.set(plan, old.start + (parameters.isEmpty() ? QString() : '?' + parameters.join('&')) +
                              old.fragment);
            return Result<>();
        });
}

} // namespace kneepoint
