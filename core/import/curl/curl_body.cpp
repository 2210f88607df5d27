#include "core/import/curl/curl_body.h"

#include "core/import/recorded_request.h"
#include "core/plan/template_syntax.h"

#include <QFile>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

namespace {

/// True also for a file that is missing, or too large to look through.
bool may_hold_line_breaks(const QString& path) {
    QFile file(path);
    if (!QFileInfo(path).isFile() || file.size() > 1 << 20 || !file.open(QIODevice::ReadOnly)) {
        return true;
    }
    const QByteArray bytes = file.read(1 << 20);
    return bytes.contains('\n') || bytes.contains('\r');
}

} // namespace

std::optional<QString> url_encoded(const QString& text) {
    const qsizetype equals = text.indexOf('=');
    if (equals < 0 && text.contains('@')) {
        return std::nullopt;
    }
    return (equals > 0 ? text.left(equals + 1) : QString()) +
           QUrl::toPercentEncoding(text.mid(equals + 1), " ").replace(' ', '+');
}

bool CurlBody::take(const CurlOption& option) {
    const auto& [name, value, written] = option;
    const bool is_data = QStringList{"data", "data-ascii", "data-binary", "data-raw", "json"}.contains(name);
    const bool names_file = name == "upload-file" || (is_data && name != "data-raw" && value.startsWith('@'));
    const bool is_part = name == "form" || name == "form-string";
    const bool is_same_kind = is_part ? std::holds_alternative<MultipartBody>(request_.body)
                                      : std::holds_alternative<TextBody>(request_.body);
    // A request has one kind of body, and one file.
    if (has_body_ && (names_file || !is_same_kind)) {
        return false;
    }
    if (names_file && value != "@-" && value != "-") {
        request_.body = FileBody{named_file(is_data ? value.mid(1) : value, folder_, imported_)};
        is_upload_ = !is_data;
        if ((name == "data" || name == "data-ascii") &&
            may_hold_line_breaks(std::get<FileBody>(request_.body).path)) {
            imported_.unsupported << QObject::tr("With %1, curl removes the line breaks from %2, and the "
                                                 "plan does not. Remove any from the file.")
                                         .arg(written, value.mid(1).left(60));
        }
    } else if (is_data && !names_file) {
        std::get<TextBody>(request_.body).text += (has_body_ && name != "json" ? "&" : "") + value;
    } else if (name == "data-urlencode" && url_encoded(value)) {
        std::get<TextBody>(request_.body).text += (has_body_ ? "&" : "") + *url_encoded(value);
    } else if (!is_part || !take_part(value, name == "form-string")) {
        return false;
    }
    is_json_ = is_json_ || name == "json";
    has_body_ = true;
    return true;
}

bool CurlBody::take_part(const QString& text, bool is_plain) {
    static const QRegularExpression setting(R"(;\s*(type|filename|headers|encoder)=([^;]*))");
    static const QRegularExpression escape(R"(\\(["\\]))");
    const qsizetype equals = text.indexOf('=');
    QString value = text.mid(equals + 1);
    FormPart field{text.left(equals)};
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
    (is_file ? field.file : field.value) =
        is_file ? named_file(value, folder_, imported_) : as_literal(value);
    if (!has_body_) {
        request_.body = MultipartBody();
    }
    std::get<MultipartBody>(request_.body).parts.push_back(field);
    return true;
}

std::optional<QString> CurlBody::take_as_query() {
    auto* body = std::get_if<TextBody>(&request_.body);
    if (!has_body_ || body == nullptr) {
        return std::nullopt;
    }
    has_body_ = false;
    return std::exchange(body->text, {});
}

qint64 CurlBody::size() const {
    // About what a part's own headers add.
    constexpr int part_overhead = 50;
    qint64 size = 0;
    if (const auto* form = std::get_if<MultipartBody>(&request_.body)) {
        for (const FormPart& part : form->parts) {
            size += part_overhead + part.name.size() + part.value.size();
        }
    } else if (const auto* body = std::get_if<TextBody>(&request_.body)) {
        size = body->text.size();
    }
    return size;
}

QString CurlBody::upload_name() const {
    return is_upload_ ? QFileInfo(std::get<FileBody>(request_.body).path).fileName() : QString();
}

QString CurlBody::content_type() const {
    const bool is_data = has_body_ && !is_upload_ && !std::holds_alternative<MultipartBody>(request_.body);
    return is_json_ ? "application/json" : is_data ? "application/x-www-form-urlencoded" : "";
}

} // namespace kneepoint
