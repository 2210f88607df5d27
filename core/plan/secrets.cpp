#include "core/plan/secrets.h"

#include "core/base/overloaded.h"
#include "core/plan/plan_texts.h"
#include "core/plan/template_syntax.h"
#include "core/plan/tree.h"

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
    /// Replaces `value` with a placeholder, unless it gives nothing away.
    void hide(const QString& name, QString& value) {
        // The text with a mark in place of each placeholder.
        QString shape;
        for (const Segment& segment : parse_template(value)) {
            const auto* placeholder = std::get_if<Placeholder>(&segment);
            shape += placeholder != nullptr ? QString(QChar::ObjectReplacementCharacter)
                                            : std::get<QString>(segment);
            if (placeholder != nullptr) {
                feeding.insert(placeholder->name);
            }
        }
        // `Bearer ${token}` and `id=${env:ID}` give nothing away; `id=${env:ID}; key=abc` does.
        static const QRegularExpression only_placeholders(R"(^(\w+ +)?(([\w.-]+=)?\x{fffc}[;, ]*)*$)");
        if (only_placeholders.match(shape).hasMatch()) {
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

    /// `decode` unescapes a value, because a placeholder's value is escaped again when it is filled in.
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

void hide_in_body(RequestBody& body, Vault& vault) {
    const auto hide_field = [&](const QString& name, QString& value) {
        vault.hide_if_secret(name, value);
        vault.hide_within(value, json_member, as_written);
    };
    std::visit(Overloaded{[&](TextBody& each) {
                              vault.hide_within(each.text, form_field, from_form);
                              vault.hide_within(each.text, json_member, from_json);
                              vault.hide_within(each.text, json_number, from_json);
                              vault.hide_within(each.text, xml_element, from_xml);
                              vault.hide_within(each.text, multipart_field, as_written);
                          },
                          [&](FormBody& form) {
                              for (auto& [name, value] : form.fields) {
                                  hide_field(name, value);
                              }
                          },
                          [&](MultipartBody& form) {
                              for (FormPart& part : form.parts) {
                                  hide_field(part.name, part.value);
                              }
                          },
                          [](FileBody&) {}},
               body);
}

void hide_in_request(Request& request, Vault& vault) {
    for (Header& header : request.headers) {
        vault.hide_if_secret(header.name, header.value);
        vault.hide_within(header.value, form_field, as_written);
    }
    vault.hide(request.auth.kind == Auth::Kind::Bearer ? "token" : "password", request.auth.secret);
    vault.hide_within(request.url, form_field, from_form);
    hide_in_body(request.body, vault);
}

/// Servers escape punctuation and accents in any number of ways, even twice over, but leave letters and
/// digits alone.
QRegularExpression however_escaped(const QString& secret) {
    static const QRegularExpression word_and_gap("([A-Za-z0-9]+)([^A-Za-z0-9]*)");
    QString pattern;
    QString gap;
    qsizetype letters = 0;
    for (const auto& match : word_and_gap.globalMatch(secret.left(1000))) {
        pattern += gap + match.captured(1);
        letters += match.capturedLength(1);
        gap = QString("(?:[^A-Za-z0-9].{0,%1}?)").arg(std::min<qsizetype>(16 * match.capturedLength(2), 200));
    }
    return QRegularExpression(letters < 3 ? "(?!)" : pattern, QRegularExpression::DotMatchesEverythingOption);
}

} // namespace

bool is_secret_name(const QString& name) {
    static const QRegularExpression whole(QRegularExpression::anchoredPattern(secret_names),
                                          QRegularExpression::CaseInsensitiveOption);
    return whole.match(name).hasMatch();
}

Plan without_secrets(Plan plan, QProcessEnvironment* removed) {
    Vault vault;
    visit_nodes(plan, [&](Node& node) {
        if (node.is_request()) {
            hide_in_request(node.request(), vault);
        }
    });
    vault.hide_within(plan.proxy, user_password, as_written, "proxy_password");
    for (Value::Member& variable : plan.variables) {
        visit_as_text(variable.value, [&](QString& text) { vault.hide_if_secret(variable.name, text); });
    }
    // Whatever its name, a variable that ends up in a credential is one, even by way of others.
    for (qsizetype known = 0; std::exchange(known, vault.feeding.size()) != vault.feeding.size();) {
        for (Value::Member& variable : plan.variables) {
            if (vault.feeding.contains(variable.name)) {
                visit_as_text(variable.value, [&](QString& text) { vault.hide(variable.name, text); });
            }
        }
    }
    // A threshold may name a step by a URL that has just changed.
    link_nodes(plan);
    if (removed != nullptr) {
        removed->insert(vault.taken);
    }
    return plan;
}

QStringList environment_names(const Plan& plan) {
    QStringList names;
    for (const Placeholder& placeholder : placeholders_in(plan)) {
        if (placeholder.kind == Placeholder::Kind::Environment) {
            names << placeholder.environment_name();
        }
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
    // Mask the longest secret first, or masking a shorter one inside it would leave the rest readable. A
    // value of one or two characters is no secret, and masking it would garble the text.
    std::ranges::sort(secrets, std::greater(), &QString::size);
    for (const QString& secret : secrets) {
        for (const QString& form :
             {secret, QString(QUrl::toPercentEncoding(secret)), to_json(secret).mid(1).chopped(1),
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
