#include "core/import/har/har_checks.h"

#include "core/base/json_parser.h"
#include "core/import/har/har_sockets.h"
#include "core/plan/secret_finder.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::har {
namespace {

bool carries_credential(const Request& request) {
    return request.auth.kind != Auth::Kind::None ||
           std::ranges::any_of(request.headers,
                               [](const Header& each) { return is_secret(each.name, each.value); });
}

/// Of what is the same for all users: the first words of the path, and the name of a first parameter.
void expect_destination(Step& step, const QString& typed) {
    static const QRegularExpression start(R"(^(?:/[a-z_-]{2,}(?:\.[a-z]+)?(?![^/?])){1,2}(?:\?[a-z_]+=)?)");
    for (const Header& header : step.entry->response_headers()) {
        const QUrl url = header.is("Location") && step.entry->redirects() && header.value.contains('/') &&
                                 !header.value.startsWith('.')
                             ? QUrl(header.value)
                             : QUrl();
        QString same = start.match(url.path() + '?' + url.query()).captured();
        // A page may be called after the user, or after what was typed.
        for (const QString& word : same.section('?', 0, 0).split('/', Qt::SkipEmptyParts)) {
            same = typed.contains(QRegularExpression("[=\"]" + word + "\\b")) || word.contains('-')
                       ? same.left(same.indexOf('/' + word))
                       : same;
        }
        if (!same.isEmpty()) {
            step.request.expect.headers.emplace_back("Location", same);
        }
    }
}

void expect_session(Step& step) {
    for (const auto& [name, value] : step.entry->cookies_set()) {
        if (value.size() >= 8 && !name.contains("srf", Qt::CaseInsensitive) &&
            !name.contains("flash", Qt::CaseInsensitive)) {
            step.request.expect.headers.emplace_back("Set-Cookie", as_literal(name) + '=');
            return;
        }
    }
}

/// GraphQL, JSON-RPC and many other APIs report a failure with the status 200.
void expect_success_in_json(Step& step) {
    static const QStringList good{"true", "ok", "success"};
    const QString text = step.entry->response_text();
    const Value json = parse_json_value(text.toUtf8()).value_or(Value());
    Expect& expect = step.request.expect;
    for (const char* key : {"success", "ok", "status", "result", "authenticated"}) {
        if (good.contains(json[key].text().toLower())) {
            expect.json.emplace_back(QString("$.") + key, json[key].text());
        }
    }
    if (step.entry->request("postData")["text"].toString().contains("\"query\"") &&
        json["data"].is_object() && !text.contains("\"errors\"")) {
        expect.lacks << "\"errors\"";
    } else if (!json["jsonrpc"].is_null() && !json["result"].is_null()) {
        expect.has << "$.result";
    }
}

void expect_success(Step& step, const QString& typed, QStringList& notes) {
    expect_destination(step, typed);
    expect_success_in_json(step);
    if (!step.sends_password) {
        return;
    }
    expect_session(step);
    if (const Expect& expect = step.request.expect;
        expect == Expect{expect.status} && step.request.extract.empty() && step.entry->status == 200) {
        notes << QObject::tr("%1 seems to sign in, but only its status shows that it did. If a wrong "
                             "password gets 200 too, add a check.")
                     .arg(step.name);
    }
}

} // namespace

void add_checks(std::vector<Step>& steps, ImportedPlan& imported) {
    const bool has_success =
        std::ranges::any_of(steps, [](const Step& each) { return each.entry->status / 100 == 2; });
    QString typed;
    for (Step& step : steps) {
        const int status = step.entry->status;
        typed +=
            step.sends_password ? step.entry->request("postData")["text"].toString().left(10'000) : QString();
        const bool is_refusal =
            (status == 401 || status == 403) && (step.sends_password || carries_credential(step.request));
        if (step.request.protocol == Protocol::Message) {
            await_reply(step, imported.notes);
            expect_success_in_json(step);
        } else if (status >= 500 || status == 429 || status == 408 || is_refusal ||
                   (status >= 400 && !has_success)) {
            imported.notes << QObject::tr(
                                  "%1 failed with %2 in the recording. That status fails in the plan too.")
                                  .arg(step.name, QString::number(status));
        } else if (status >= 200) {
            // With no cache, a request gets the whole response.
            step.request.expect.status = {status == 304 ? 200 : status};
            if (status >= 400) {
                imported.notes << QObject::tr("%1 responded with %2, so that status counts as ok for it.")
                                      .arg(step.name, QString::number(status));
            } else {
                expect_success(step, typed, imported.notes);
            }
        }
    }
}

} // namespace kneepoint::har
