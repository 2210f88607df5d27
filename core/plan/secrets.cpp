#include "core/plan/secrets.h"

#include "core/base/json_path.h"
#include "core/plan/plan_file.h"
#include "core/plan/scenarios.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QXmlStreamReader>

namespace kneepoint {
namespace {

const QString secret_names =
    R"((?:[\w.%\[\]-]{0,80}(?:(?:authorization|api[-_]?key|token|secret)(?:\]|%5D)?|(?:passw(?:or)?d|passphrase)[\w%\]-]{0,40})|cookie|pwd?|pass))";

// In each, the first group is a name and the second its value.
const QRegularExpression json_member(R"re("()re" + secret_names + R"re()"\s*:\s*"((?:[^"\\]|\\.)*+)")re",
                                     QRegularExpression::CaseInsensitiveOption);
const QRegularExpression form_field("(?:^|[?&;])(" + secret_names + R"()=([^&#\s"]+))",
                                    QRegularExpression::CaseInsensitiveOption);
const QRegularExpression json_number(R"re("()re" + secret_names + R"re()"\s*:\s*(\d+)(?=\s*[,}]))re",
                                     QRegularExpression::CaseInsensitiveOption);
const QRegularExpression xml_element(R"(<(?:\w+:)?()" + secret_names + R"()(?:\s[^<>]*)?>([^<]+)</)",
                                     QRegularExpression::CaseInsensitiveOption);
const QRegularExpression multipart_field(R"re(\bname="()re" + secret_names +
                                             R"re()"\r?\n(?:[^\r\n]+\r?\n){0,5}\r?\n([^\r\n]+))re",
                                         QRegularExpression::CaseInsensitiveOption);
const QRegularExpression user_password(R"(^(?:\w+://)?([^:/@]*):([^/]+)@)");

class Vault {
public:
    /// Replaces `value` with a reference, unless it gives nothing away.
    void hide(const QString& name, QString& value) {
        static const QRegularExpression reference(R"(\$\{([^}]{1,200})\})");
        for (const auto& match : reference.globalMatch(value)) {
            feeding.insert(match.captured(1).trimmed());
        }
        // `Bearer ${token}` and `id=${env:ID}` give nothing away; `id=${env:ID}; key=abc` does.
        static const QRegularExpression only_references(R"(^(\w+ +)?(([\w.-]+=)?\$\{[^}]*\}[;, ]*)*$)");
        if (only_references.match(value).hasMatch()) {
            return;
        }
        const QString stem = "KNEEPOINT_" + name.toUpper().replace(QRegularExpression("\\W"), "_");
        QString variable = stem;
        for (int number = 2; taken.value(variable, value) != value; ++number) {
            variable = stem + '_' + QString::number(number);
        }
        taken.insert(variable, value);
        value = "${env:" + variable + '}';
    }

    void hide_if_secret(const QString& name, QString& value) {
        if (is_secret_name(name)) {
            hide(name, value);
        }
    }

    /// `decode` gives a value as it is meant, since a reference is escaped anew when it is filled in.
    void hide_within(QString& text, const QRegularExpression& pattern, QString (*decode)(const QString&),
                     const QString& name = {}) {
        QString result;
        qsizetype copied = 0;
        for (const auto& match : pattern.globalMatch(text)) {
            const QString meant = decode(match.captured(2));
            QString value = meant;
            hide(name.isEmpty() ? match.captured(1) : name, value);
            result += text.mid(copied, match.capturedStart(2) - copied) +
                      (value == meant ? match.captured(2) : value);
            copied = match.capturedEnd(2);
        }
        text = result + text.mid(copied);
    }

    QProcessEnvironment taken;
    /// The variables that credentials are made of.
    QSet<QString> feeding;
};

QString as_written(const QString& text) {
    return text;
}

QString from_form(const QString& text) {
    return QUrl::fromPercentEncoding(text.toUtf8().replace('+', ' '));
}

QString from_json(const QString& text) {
    return QJsonDocument::fromJson("[\"" + text.toUtf8() + "\"]")[0].toString(text);
}

QString from_xml(const QString& text) {
    QXmlStreamReader xml("<a>" + text + "</a>");
    xml.readNextStartElement();
    const QString meant = xml.readElementText();
    return xml.hasError() ? text : meant;
}

/// Servers escape punctuation and accents in any number of ways, even twice over, but leave letters and
/// digits alone.
QRegularExpression however_escaped(const QString& secret) {
    static const QRegularExpression word_and_gap("([A-Za-z0-9]+)([^A-Za-z0-9]*)");
    QString pattern;
    QString gap;
    for (const auto& match : word_and_gap.globalMatch(secret.left(1000))) {
        pattern += gap + match.captured(1);
        gap = QString("(?:[^A-Za-z0-9].{0,%1}?)").arg(std::min<qsizetype>(16 * match.capturedLength(2), 200));
    }
    return QRegularExpression(pattern.size() < 3 ? "(?!)" : pattern,
                              QRegularExpression::DotMatchesEverythingOption);
}

} // namespace

bool is_secret_name(const QString& name) {
    static const QRegularExpression whole(QRegularExpression::anchoredPattern(secret_names),
                                          QRegularExpression::CaseInsensitiveOption);
    return whole.match(name).hasMatch();
}

Plan without_secrets(Plan plan, QProcessEnvironment* removed) {
    Vault vault;
    for (std::size_t i = 0; i < request_count(plan); ++i) {
        Request& request = request_at(plan, i);
        for (Header& header : request.headers) {
            vault.hide_if_secret(header.name, header.value);
            vault.hide_within(header.value, form_field, as_written);
        }
        for (FormField& field : request.form) {
            vault.hide_if_secret(field.name, field.value);
            vault.hide_within(field.value, json_member, as_written);
        }
        vault.hide(request.auth.kind == Auth::Kind::Bearer ? "token" : "password", request.auth.secret);
        vault.hide_within(request.url, form_field, from_form);
        vault.hide_within(request.body, form_field, from_form);
        vault.hide_within(request.body, json_member, from_json);
        vault.hide_within(request.body, json_number, from_json);
        vault.hide_within(request.body, xml_element, from_xml);
        vault.hide_within(request.body, multipart_field, as_written);
    }
    vault.hide_within(plan.proxy, user_password, as_written, "proxy_password");
    for (auto& [name, value] : plan.variables) {
        vault.hide_if_secret(name, value);
    }
    // Whatever its name, a variable that ends up in a credential is one, even by way of others.
    for (qsizetype known = 0; std::exchange(known, vault.feeding.size()) != vault.feeding.size();) {
        for (auto& [name, value] : plan.variables) {
            if (vault.feeding.contains(name)) {
                vault.hide(name, value);
            }
        }
    }
    if (removed != nullptr) {
        removed->insert(vault.taken);
    }
    return plan;
}

QStringList environment_names(const Plan& plan) {
    static const QRegularExpression reference(R"((?<!\$)\$\{env:([^}]*)\})");
    QStringList names;
    for (const auto& match : reference.globalMatch(QString::fromUtf8(plan_to_json(plan, QDir::root())))) {
        names << match.captured(1);
    }
    names.removeDuplicates();
    return names;
}

QStringList secrets_of(const Plan& plan, QProcessEnvironment environment) {
    QStringList secrets;
    for (const QString& name : environment_names(without_secrets(plan, &environment))) {
        // A server may echo a token without the word in front of it, or one cookie of several.
        secrets << environment.value(name).trimmed()
                << environment.value(name).split(QRegularExpression(R"(^\w+ +|(^|;)\s*[\w.-]+=(?=[^=]))"),
                                                 Qt::SkipEmptyParts);
    }
    return secrets;
}

QString masked(QString text, QStringList secrets) {
    const QString mask = "•••";
    // The longest first, or a short one inside it would leave the rest to be read. One of a letter or two is
    // no secret, and would garble everything.
    std::ranges::sort(secrets, std::greater(), &QString::size);
    for (const QString& secret : secrets) {
        for (const QString& form :
             {secret, QString(QUrl::toPercentEncoding(secret)), json_string(secret).mid(1).chopped(1),
              secret.toHtmlEscaped(), QString(secret).replace('/', "\\/")}) {
            text.replace(secret.size() < 3 ? mask : form, mask);
        }
        text.replace(however_escaped(secret), mask);
    }
    Vault vault;
    for (const QRegularExpression* pattern :
         {&json_member, &json_number, &xml_element, &form_field, &multipart_field}) {
        vault.hide_within(text, *pattern, as_written);
    }
    return text.replace(QRegularExpression(R"(\$\{env:KNEEPOINT_\w+\})"), mask);
}

} // namespace kneepoint
