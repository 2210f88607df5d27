#include "core/engine/walk.h"

#include "core/base/format.h"
#include "core/engine/transcript.h"
#include "core/engine/wait.h"
#include "core/plan/scenarios.h"
#include "core/plan/secrets.h"
#include "core/platform/event_dispatcher.h"

namespace kneepoint {
namespace {

class Walker final : public VuDriver::Owner {
public:
    void vu_ended(const VuEnd& vu) override {
        --under_way;
        failed = failed || !vu.ok;
    }

    void wake_by(Nanos /*time*/) override {}

    int under_way = 0;
    bool failed = false;
};

} // namespace

bool walk(const Script& script, std::span<const VuStart> vus, const StopFlag& stop,
          const VuDriver::Observer& observer) {
    constexpr int most_at_once = 8;
    const QEventLoop gives_this_thread_events;
    const RunLink link(Clock::now());
    Ledger ledger(0);
    Walker walker;
    VuDriver driver(script, 500, link, ledger, walker);
    driver.observe(observer);
    const auto advance = [&] {
        driver.attend(link.now());
        for (; !vus.empty() && walker.under_way < most_at_once && !walker.failed; vus = vus.subspan(1)) {
            VuStart next = vus.front();
            next.planned = link.now();
            ++walker.under_way;
            driver.start(next);
        }
        return walker.failed || walker.under_way == 0;
    };
    return wait_until(advance, std::chrono::hours(24 * 7), stop) && !walker.failed;
}

QString explain(const Ending& ending, const QUrl& url, const Plan& plan) {
    const QString place = QObject::tr("%1, port %2,")
                              .arg(url.host(), QString::number(url.port(url.scheme() == "https" ? 443 : 80)));
    if (ending.failure && is_http(*ending.failure)) {
        return QObject::tr("The proxy answered %1 when asked for a tunnel to %2.")
            .arg(label_of(*ending.failure), place.chopped(1));
    }
    switch (ending.failure.value_or(Cause::Refused)) {
    case Cause::Timeout:
        return QObject::tr("%1 gave no whole answer within %2. Check the server, or raise the timeout.")
            .arg(place, format_duration(plan.timeout_s));
    case Cause::Tls:
        if (ending.detail.contains("mismatch")) {
            return QObject::tr("%1 has a certificate for another name. Put that name in the URL, and resolve "
                               "it to this address.")
                .arg(place);
        }
        if (ending.detail.contains("application protocol") && plan.http == HttpVersion::Http2) {
            return QObject::tr("%1 does not offer HTTP/2. Use HTTP/1.1.").arg(place);
        }
        return QObject::tr("%1 gave no trusted TLS connection: %2. Check that it speaks HTTPS; for a private "
                           "certificate, name its CA file.")
            .arg(place, ending.detail);
    case Cause::Protocol:
        return (plan.http == HttpVersion::Http2
                    ? QObject::tr(
                          "%1 did not answer in HTTP/2. Try HTTP/1.1, and check http:// against https://.")
                    : QObject::tr(
                          "%1 did not answer in HTTP/1.1. Check the port, and http:// against https://."))
            .arg(place);
    case Cause::Reset:
        return QObject::tr(
                   "%1 closed the connection before its answer was whole. Check http:// against https://.")
            .arg(place);
    default:
        return (plan.proxy.isEmpty()
                    ? QObject::tr("%1 cannot be reached: %2. Check that the server is running there.")
                    : QObject::tr("The proxy for %1 cannot be reached: %2. Check its address."))
            .arg(place, ending.detail);
    }
}

Result<> log_in(const Script& script, const Plan& plan, const StopFlag& stop, LoginRows rows,
                const VuDriver::Observer& observer) {
    if (!script.has_setup()) {
        return {};
    }
    std::vector<VuStart> vus;
    rows = script.logs_in_each_row
               ? LoginRows{std::min(rows.most, static_cast<std::int64_t>(script.data.rows())), rows.share}
               : LoginRows{1};
    for (std::int64_t row = rows.share.offset; row < rows.most; row += rows.share.stride) {
        vus.push_back({.number = row, .flow = script.scenarios});
    }
    std::vector<Session> sessions(rows.most);
    QString fault = QObject::tr("The set-up did not finish.");
    const bool done =
        walk(script, vus, stop,
             [&](const Vu& vu, const Ending& ending, const Judgement& judgement, bool is_final) {
                 sessions[vu.number] = vu.session;
                 if (judgement.failure) {
                     const Example example = example_of(vu, script, *judgement.failure, judgement.reason);
                     const QString why = ending.failure
                                             ? explain(ending, script.steps[vu.step].request.url(), plan)
                                             : example.reason + '\n' + example.answer.left(600);
                     fault =
                         QObject::tr("The set-up step \"%1\" failed%2: %3")
                             .arg(label_of(request_at(without_secrets(plan), vu.step)),
                                  script.logs_in_each_row ? QObject::tr(" for data row %1").arg(vu.number + 1)
                                                          : QString(),
                                  why.trimmed());
                 }
                 if (observer) {
                     observer(vu, ending, judgement, is_final);
                 }
             });
    if (!done) {
        return cannot_run(fault);
    }
    script.logins->publish(std::move(sessions));
    return {};
}

LoginRefresher::LoginRefresher(const Script& script, const Plan& plan, LoginRows rows) {
    if (!script.has_setup() || !plan.setup.refresh_s) {
        return;
    }
    thread_ = start_socket_thread("refresh", [this, &script, plan, rows] {
        const Nanos period = from_seconds(*plan.setup.refresh_s);
        // Counted from start to start, since that is how old a token gets.
        for (Clock::time_point due = Clock::now() + period; !stop_;) {
            wait_until([] { return false; }, due - Clock::now(), stop_);
            due = Clock::now() + period;
            if (const Result<> done = stop_ ? Result<>() : log_in(script, plan, stop_, rows);
                !done && !stop_) {
                const std::scoped_lock lock(mutex_);
                fault_ = fault_.isEmpty() ? done.error().message.section('\n', 0, 0) : fault_;
            }
        }
    });
}

QString LoginRefresher::fault() const {
    const std::scoped_lock lock(mutex_);
    return fault_;
}

} // namespace kneepoint
