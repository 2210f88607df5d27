#pragma once

#include "core/import/imported_plan.h"

#include <QJsonDocument>

namespace kneepoint::har {

/// A request that the browser sent, and its response.
struct Entry {
    /// Its place in the file, from 1.
    int number = 0;
    QJsonValue json;
    /// The request so far: only its method, URL and login.
    Request begun;
    QUrl url;
    /// Both 0 where the file has no times.
    double start_s = 0;
    double end_s = 0;
    /// 0 where no response came.
    int status = 0;
    bool is_asset = false;
    /// The browser's window went there.
    bool is_navigation = false;
    bool is_at_identity_provider = false;
    /// The application's own part of a sign-in elsewhere: it sends the browser away, or takes it back.
    bool is_handover = false;
    /// For a message, the entry of its WebSocket.
    const Entry* socket = nullptr;

    QJsonValue request(const char* key) const { return json["request"][key]; }
    QJsonValue response(const char* key) const { return json["response"][key]; }
    QString type() const { return response("content")["mimeType"].toString().toLower(); }
    QString request_header(const char* name) const;
    std::vector<Header> response_headers() const;
    /// The names and values of the cookies that the response sets.
    NamedTexts cookies_set() const;
    /// Empty if the recording lacks it, or if it is too large for an extractor.
    QString response_text() const;
    bool redirects() const;
};

std::vector<Header> headers_in(const QJsonValue& list);

/// In the order in which they started. What is left out is noted in `imported`.
Result<std::vector<Entry>> read_entries(const QJsonDocument& har, ImportedPlan& imported);

} // namespace kneepoint::har
