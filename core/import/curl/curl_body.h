#pragma once

#include "core/import/curl/curl_options.h"
#include "core/import/plan_import.h"

namespace kneepoint {

/// Encodes an argument of `--data-urlencode`: `content`, `=content` or `name=content`. Nothing for
/// `name@file`.
std::optional<QString> url_encoded(const QString& text);

/// Gathers a request's body from curl's data, form and upload options.
class CurlBody {
public:
    CurlBody(Request& request, ImportedPlan& imported, const QDir& folder)
        : request_(request), imported_(imported), folder_(folder) {}

    /// False for an option that gives no body, or none that can be carried over.
    bool take(const CurlOption& option);
    /// For `--get`: takes the data out of the body.
    std::optional<QString> take_as_query();

    /// The method that curl uses if none is given.
    QString method() const { return is_upload_ ? "PUT" : has_body_ ? "POST" : "GET"; }
    /// Empty if curl sends no Content-Type, or if the plan generates its own.
    QString content_type() const;
    bool is_json() const { return is_json_; }
    /// The name of the file of `--upload-file`, if there is one.
    QString upload_name() const;
    /// In characters, without any file.
    qint64 size() const;

private:
    bool take_part(const QString& text, bool is_plain);

    Request& request_;
    ImportedPlan& imported_;
    const QDir& folder_;
    bool has_body_ = false;
    bool is_json_ = false;
    bool is_upload_ = false;
};

} // namespace kneepoint
