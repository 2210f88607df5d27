#include "core/record/visit_recorder.h"

#include "core/plan/masking.h"
#include "core/plan/request.h"
#include "core/record/browser.h"
#include "core/record/network_log.h"

#include <QDeadlineTimer>
#include <QJsonArray>
#include <QRegularExpression>
#include <QSet>

namespace kneepoint {
namespace {

const QStringList types_with_values{"Document", "XHR", "Fetch"};

QByteArray bytes_in(const QJsonValue& result, const char* key) {
    const QByteArray text = result[key].toString().toUtf8();
    return result["base64Encoded"].toBool() ? QByteArray::fromBase64(text) : text;
}

/// Reading holds the response back until it is whole, so a stream or a download must pass unread.
bool is_worth_reading(const QJsonObject& paused) {
    static const QRegularExpression readable(
        "^(?!.*(stream|ndjson|jsonl|json-seq)).*(html|json|xml|text/plain|javascript|urlencoded)",
        QRegularExpression::CaseInsensitiveOption);
    const QJsonArray headers = paused["responseHeaders"].toArray();
    return paused["responseStatusCode"].toInt() / 100 != 3 &&
           std::any_of(headers.begin(), headers.end(), [](const QJsonValue& each) {
               return each["name"].toString().toLower() == "content-type" &&
                      each["value"].toString().contains(readable);
           });
}

class VisitRecorder {
public:
    VisitRecorder(const QString& program, QString url, const std::function<void(const QString&)>& seen)
        : browser_(program), url_(std::move(url)), seen_(seen) {}

    Result<QJsonDocument> record(const StopFlag& stop) {
        const QDeadlineTimer starting(std::chrono::minutes(1));
        attach_to_targets_of({});
        while (!stop && (has_page_ ? !pages_.isEmpty() : !starting.hasExpired())) {
            const auto messages = browser_.receive();
            if (!messages) {
                break;
            }
            std::ranges::for_each(*messages, [&](const QJsonObject& message) { take(message); });
        }
        if (!has_page_) {
            return cannot_run(
                (QObject::tr("The browser did not open. It needs a display.") + '\n' + browser_.complaint())
                    .trimmed());
        }
        return log_.har();
    }

private:
    using Reply = std::function<void(const QJsonValue& result)>;

    void ask(const QString& session, const QString& method, const QJsonObject& parameters, Reply then) {
        replies_[browser_.send(session, method, parameters)] = std::move(then);
    }

    /// Pop-ups, frames of other sites and workers are targets of their own.
    void attach_to_targets_of(const QString& session) {
        browser_.send(session, "Target.setAutoAttach",
                      {{"autoAttach", true}, {"flatten", true}, {"waitForDebuggerOnStart", true}});
    }

    void take(const QJsonObject& message) {
        const QString method = message["method"].toString();
        const QString session = message["sessionId"].toString();
        const QJsonObject event = message["params"].toObject();
        if (const Reply reply = replies_.take(message["id"].toInt())) {
            reply(message["result"]);
        } else if (method == "Target.attachedToTarget") {
            watch(event["sessionId"].toString(), event["targetInfo"]);
        } else if (method == "Target.detachedFromTarget") {
            pages_.remove(event["targetId"].toString());
        } else if (method == "Fetch.requestPaused") {
            read_response(session, event);
        } else if (method == "Network.requestWillBeSent") {
            begin_request(session, event);
        } else if (method.startsWith("Network.")) {
            log_.take(method, event);
        }
    }

    void watch(const QString& session, const QJsonValue& target) {
        const QString url = target["url"].toString();
        if (!url.startsWith("chrome-extension:") && !url.startsWith("devtools:") &&
            target["type"] != "browser_ui") {
            QJsonArray patterns;
            for (const QString& type : types_with_values) {
                patterns << QJsonObject{{"resourceType", type}, {"requestStage", "Response"}};
            }
            browser_.send(session, "Network.enable");
            // A service worker would answer for the server.
            browser_.send(session, "Network.setBypassServiceWorker", {{"bypass", true}});
            browser_.send(session, "Fetch.enable", {{"patterns", patterns}});
            attach_to_targets_of(session);
        }
        browser_.send(session, "Runtime.runIfWaitingForDebugger");
        if (target["type"] == "page") {
            pages_ << target["targetId"].toString();
            if (!std::exchange(has_page_, true)) {
                ask(session, "Network.enable", {}, [=, this](const QJsonValue&) {
                    browser_.send(session, "Page.navigate", {{"url", url_}});
                });
            }
        }
    }

    void begin_request(const QString& session, const QJsonObject& event) {
        const QString id = event["requestId"].toString();
        const QJsonValue request = event["request"];
        log_.begin(event, pages_.contains(event["frameId"].toString()));
        if (request["hasPostData"].toBool() && request["postData"].isUndefined()) {
            ask(session, "Network.getRequestPostData", {{"requestId", id}},
                [=, this](const QJsonValue& result) {
                    if (result.isObject()) {
                        log_.set_request_body(id, bytes_in(result, "postData"));
                    }
                });
        }
        if (const QUrl url(request["url"].toString());
            types_with_values.contains(event["type"].toString()) && url.scheme().startsWith("http")) {
            seen_(request["method"].toString() + ' ' +
                  shareable(url.toString(QUrl::RemoveQuery | QUrl::RemoveUserInfo | QUrl::FullyEncoded))
                      .left(200));
        }
    }

    // The browser forgets the body of a page that moves on at once, as a sign-on form does. So it is read on
    // its way in.
    void read_response(const QString& session, const QJsonObject& paused) {
        const QJsonObject which{{"requestId", paused["requestId"]}};
        if (!is_worth_reading(paused)) {
            browser_.send(session, "Fetch.continueRequest", which);
            return;
        }
        ask(session, "Fetch.getResponseBody", which,
            [=, this, id = paused["networkId"].toString()](const QJsonValue& result) {
                log_.set_response_body(id, bytes_in(result, "body"));
                browser_.send(session, "Fetch.continueRequest", which);
            });
    }

    Browser browser_;
    QString url_;
    const std::function<void(const QString&)>& seen_;
    NetworkLog log_;
    QHash<int, Reply> replies_;
    /// The ids of the open tabs, which are also those of their top frames.
    QSet<QString> pages_;
    bool has_page_ = false;
};

} // namespace

Result<QJsonDocument> record_visit(const QString& url, const StopFlag& stop,
                                   const std::function<void(const QString&)>& seen) {
    return parse_url(url).and_then([&](const QUrl& first) {
        return find_browser().and_then([&](const QString& program) {
            return VisitRecorder(program, first.toString(QUrl::FullyEncoded), seen).record(stop);
        });
    });
}

} // namespace kneepoint
