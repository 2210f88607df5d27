#include "core/engine/body_store.h"
#include "core/engine/request_template.h"
#include "core/monitor/metric_pages.h"
#include "core/monitor/probe.h"
#include "core/net/page_fetcher.h"
#include "core/plan/scope.h"
#include "core/protocols/http/body_decoding.h"

#include <QDateTime>
#include <QUrlQuery>

namespace kneepoint {
namespace {

QString advice_on(int status) {
    return QObject::tr("it responds with HTTP %1").arg(status) +
           (status == 401 || status == 403 ? QObject::tr(". Give the monitor an Authorization header")
            : status / 100 == 3            ? QObject::tr(". Give the address that it leads to")
            : status == 400                ? QObject::tr(". Check its address and its query")
            : status == 404                ? QObject::tr(". Check its path")
                                           : QString());
}

using namespace std::chrono_literals;

double seconds_since_1970(Clock::time_point moment) {
    return static_cast<double>(QDateTime::currentMSecsSinceEpoch()) / 1000 -
           to_seconds(Clock::now() - moment);
}

class PageProbe final : public MetricProbe {
public:
    PageProbe(Request written, MessageParts request, QString query, EndpointMaker maker)
        : written_(std::move(written)), request_(std::move(request)), query_(std::move(query)),
          maker_(std::move(maker)) {
        QUrl url = request_.url.whole();
        if (const qsizetype api = url.path().indexOf("/api/v1/query"); api >= 0) {
            // In a query string a plus sign is a space, which QUrlQuery does not know.
            const QUrlQuery given(url.query(QUrl::FullyEncoded).replace('+', "%20"));
            query_ = query_.isEmpty() ? given.queryItemValue("query", QUrl::FullyDecoded).trimmed() : query_;
            url.setPath(url.path().left(api));
        }
        if (!query_.isEmpty()) {
            url.setPath(url.adjusted(QUrl::StripTrailingSlash).path().remove(QRegularExpression("^/$")) +
                        "/api/v1/query");
        } else if (url.path().isEmpty()) {
            url.setPath("/metrics");
        }
        request_.url = url;
        if (!has_header(request_.headers, "Accept")) {
            request_.headers.push_back({"Accept", "text/plain;version=0.0.4,*/*;q=0.1"});
        }
    }

    double shortest_interval_s() const override { return wants_history() ? 3 : 1; }

    Result<Clock::time_point> look(MetricLedger& ledger, Clock::time_point origin,
                                   const StopFlag& stop) override {
        const auto page = connect(stop)
                              .and_then([&] { return fetcher_->fetch(next_request(), 10s, stop); })
                              .and_then([](PageFetcher::Page got) -> Result<PageFetcher::Page> {
                                  if (got.status / 100 != 2) {
                                      return cannot_run(advice_on(got.status));
                                  }
                                  return got;
                              });
        if (!page) {
            return failure_of(page);
        }
        const auto body = decoded_body(page->response);
        if (!body) {
            return cannot_run(QObject::tr("its page cannot be unpacked"));
        }
        if (!clock_offset_s_) {
            clock_offset_s_ = -seconds_since_1970(origin) - clock_ahead_s(*page);
        }
        return read_metric_page({page->response.first_header("Content-Type").value_or("").toLower(), *body,
                                 *clock_offset_s_},
                                ledger)
            .map([&] {
                read_at_ = page->asked_at;
                // A page was made at some point of the time that it always takes. Any more was spent waiting
                // before that.
                quickest_ = std::min<Nanos>(quickest_, page->answered_at - page->asked_at);
                return page->answered_at - quickest_ / 2;
            });
    }

private:
    Result<> connect(const StopFlag& stop) {
        if (fetcher_) {
            return {};
        }
        return maker_.prepare(request_.url.whole(), written_, stop)
            .map([&](const Endpoint& endpoint) { fetcher_.emplace(endpoint); })
            .map_error([](const Error& error) {
                return Error{error.kind, error.message.front().toLower() +
                                             error.message.mid(1).remove(QRegularExpression(R"(\.$)"))};
            });
    }

    /// Asked for a plain selector's values now, Prometheus would repeat its last scrape under a new time.
    bool wants_history() const {
        static const QRegularExpression selector(R"(^[\w:]*\s*(\{("(\\.|[^"\\])*"|[^"{}])*\})?$)");
        return !query_.isEmpty() && query_.contains(selector);
    }

    MessageParts next_request() const {
        constexpr double overlap_s = 15;
        constexpr double first_history_s = 120;
        MessageParts request = request_;
        if (!query_.isEmpty()) {
            const double history_s =
                read_at_ ? to_seconds(Clock::now() - *read_at_) + overlap_s : first_history_s;
            const QString range = wants_history() ? QString("[%1s]").arg(std::lround(history_s)) : QString();
            QUrl url = request.url.whole();
            url.setQuery("query=" + QUrl::toPercentEncoding(query_ + range));
            request.url = url;
        }
        return request;
    }

    /// `Date` counts whole seconds, so a clock that agrees that closely is taken to be right.
    static double clock_ahead_s(const PageFetcher::Page& page) {
        const QDateTime date = QDateTime::fromString(
            QString(page.response.first_header("Date").value_or("")).replace("GMT", "+0000"),
            Qt::RFC2822Date);
        const double ahead_s =
            static_cast<double>(date.toSecsSinceEpoch()) + 0.5 - seconds_since_1970(page.answered_at);
        return date.isValid() && std::abs(ahead_s) > 1.5 ? ahead_s : 0;
    }

    Request written_;
    MessageParts request_;
    QString query_;
    EndpointMaker maker_;
    std::optional<PageFetcher> fetcher_;
    /// Fixed at the first look, so that a repeated sample keeps its time.
    std::optional<double> clock_offset_s_;
    std::optional<Clock::time_point> read_at_;
    Nanos quickest_ = Nanos::max();
};

} // namespace

Result<std::unique_ptr<MetricProbe>> make_page_probe(const Monitor& monitor, const Plan& plan,
                                                     const QProcessEnvironment& environment) {
    const Plan connecting{
        .variables = variables_of(plan), .tls = plan.tls, .proxy = plan.proxy, .resolve = plan.resolve};
    const Request written{.url = monitor.url, .headers = monitor.headers};
    BodyStore bodies;
    const auto scope = scope_of(connecting.variables, environment);
    const auto maker =
        scope.and_then([&](const Scope&) { return EndpointMaker::of(connecting, *scope, {}); });
    return maker
        .and_then(
            [&](const auto&) { return RequestTemplate::compile(written, connecting, {}, *scope, bodies); })
        .and_then([&](const RequestTemplate& request) -> Result<std::unique_ptr<MetricProbe>> {
            if (!request.is_fixed()) {
                return bad_input(QObject::tr("A monitor can use only variables and ${env:NAME}."));
            }
            return std::make_unique<PageProbe>(written, *request.fill({{}}), monitor.query, *maker);
        })
        .map_error([](const Error& error) {
            return Error{error.kind, error.message, "monitor"};
        });
}

} // namespace kneepoint
