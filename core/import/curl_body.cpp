#include "core/import/curl_body.h"

#include "core/plan/text_template.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

std::optional<QString> url_encoded(const QString& text) {
    const qsizetype equals = text.indexOf('=');
    if (equals < 0 && text.contains('@')) {
        return std::nullopt;
    }
    return (equals > 0 ? text.left(equals + 1) : QString()) +
           QUrl::toPercentEncoding(text.mid(equals + 1), " ").replace(' ', '+');
}

QString curl_file(const QString& name, const QDir& folder, ImportedPlan& imported) {
    const QString path = QDir::cleanPath(folder.absoluteFilePath(name));
    imported.notes << QObject::tr("The plan reads the file %1 when it runs, and uses it as it is.").arg(path);
    return path;
}

bool CurlBody::take(const CurlOption& option) {
    const auto& [name, value, written] = option;
    const bool is_data = QStringList{"data", "data-ascii", "data-binary", "data-raw", "json"}.contains(name);
    const bool names_file = name == "upload-file" || (is_data && name != "data-raw" && value.startsWith('@'));
    const bool is_part = name == "form" || name == "form-string";
    const BodyKind kind = names_file ? BodyKind::File : is_part ? BodyKind::Multipart : BodyKind::Text;
    // A request has one kind of body, and one file.
    if (has_body_ && (names_file || kind != request_.body_kind)) {
        return false;
    }
    if (names_file && value != "@-" && value != "-") {
        request_.body_file = curl_file(is_data ? value.mid(1) : value, folder_, imported_);
        is_upload_ = !is_data;
    } else if (is_data && !names_file) {
        request_.body += (has_body_ && name != "json" ? "&" : "") + value;
    } else if (name == "data-urlencode" && url_encoded(value)) {
        request_.body += (has_body_ ? "&" : "") + *url_encoded(value);
    } else if (!is_part || !take_part(value, name == "form-string")) {
        return false;
    }
    is_json_ = is_json_ || name == "json";
    request_.body_kind = kind;
    has_body_ = true;
    return true;
}

bool CurlBody::take_part(const QString& text, bool is_plain) {
    static const QRegularExpression setting(R"(;\s*(type|filename|headers|encoder)=([^;]*))");
    static const QRegularExpression escape(R"(\\(["\\]))");
    const qsizetype equals = text.indexOf('=');
    QString value = text.mid(equals + 1);
    FormField field{text.left(equals)};
    if (equals < 0 || (!is_plain && value.startsWith('<'))) {
        return false;
    }
    const bool is_file = !is_plain && value.startsWith('@');
    if (!is_plain) {
        for (const auto& match : setting.globalMatch(value)) {
            if (match.captured(1) == "type") {
                field.content_type = match.captured(2);
            } else {
                imported_.unsupported << QObject::tr("The %1 of the form field %2 is not carried over.")
                                             .arg(match.captured(1), field.name.left(60));
            }
        }
        value = value.left(value.indexOf(setting)).mid(is_file ? 1 : 0);
        if (value.size() > 1 && value.startsWith('"') && value.endsWith('"')) {
            value = value.mid(1).chopped(1).replace(escape, "\\1");
        }
    }
    (is_file ? field.file : field.value) = is_file ? curl_file(value, folder_, imported_) : as_literal(value);
    request_.form.push_back(field);
    return true;
}

std::optional<QString> CurlBody::take_as_query() {
    if (!has_body_ || request_.body_kind != BodyKind::Text) {
        return std::nullopt;
    }
    has_body_ = false;
    return std::exchange(request_.body, {});
}

QString CurlBody::content_type() const {
    const bool is_data = has_body_ && !is_upload_ && request_.body_kind != BodyKind::Multipart;
    return is_json_ ? "application/json" : is_data ? "application/x-www-form-urlencoded" : "";
}

} // namespace kneepoint
