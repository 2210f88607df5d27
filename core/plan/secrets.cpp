#include "core/plan/secrets.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

const QRegularExpression& reference() {
    static const QRegularExpression pattern(R"(\$\{env:([^}]*)\})");
    return pattern;
}

bool holds_literal_secret(const Header& header) {
    static const QRegularExpression secret_name("authorization$|^cookie$|api-?key$|token$|secret$",
                                                QRegularExpression::CaseInsensitiveOption);
    // `Bearer ${env:TOKEN}` and `id=${env:ID}` give nothing away; `id=${env:ID}; key=abc` does.
    static const QRegularExpression only_references(R"(^(\w+ +)?(([\w.-]+=)?\$\{env:[^}]*\}[;, ]*)*$)");
    return secret_name.match(header.name).hasMatch() && !only_references.match(header.value).hasMatch();
}

} // namespace

Plan without_secrets(Plan plan, QProcessEnvironment* removed) {
    QProcessEnvironment taken;
    for (Request& request : plan.requests) {
        for (Header& header : request.headers) {
            if (!holds_literal_secret(header)) {
                continue;
            }
            const QString stem = "KNEEPOINT_" + header.name.toUpper().replace('-', '_');
            QString variable = stem;
            for (int number = 2; taken.value(variable, header.value) != header.value; ++number) {
                variable = stem + '_' + QString::number(number);
            }
            taken.insert(variable, header.value);
            header.value = "${env:" + variable + '}';
        }
    }
    if (removed != nullptr) {
        removed->insert(taken);
    }
    return plan;
}

std::vector<MissingSecret> missing_secrets(const Plan& plan, const QProcessEnvironment& environment) {
    std::vector<MissingSecret> missing;
    for (const Request& request : plan.requests) {
        for (const Header& header : request.headers) {
            for (const auto& match : reference().globalMatch(header.value)) {
                const QString variable = match.captured(1);
                if (!environment.contains(variable) &&
                    std::ranges::count(missing, variable, &MissingSecret::variable) == 0) {
                    missing.push_back({variable, header.name});
                }
            }
        }
    }
    return missing;
}

Result<Header> with_secrets(const Header& header, const QProcessEnvironment& environment) {
    Header filled{header.name, {}};
    qsizetype copied = 0;
    for (const auto& match : reference().globalMatch(header.value)) {
        const QString variable = match.captured(1);
        if (!environment.contains(variable)) {
            return bad_input(
                QObject::tr("The header %1 needs the environment variable %2. Set it, and run again.")
                    .arg(header.name, variable));
        }
        filled.value +=
            header.value.mid(copied, match.capturedStart() - copied) + environment.value(variable).trimmed();
        copied = match.capturedEnd();
    }
    filled.value += header.value.mid(copied);
    return check_header(filled).map([&] { return filled; });
}

} // namespace kneepoint
