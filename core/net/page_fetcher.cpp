#include "core/net/page_fetcher.h"

#include "core/base/format.h"

namespace kneepoint {
namespace {

QString reason_of(const ExchangeResult& ending) {
    if (ending.drop) {
        return QObject::tr("this machine had no connection to spare for it");
    }
    const QString detail = ending.detail.isEmpty() ? label_of(*ending.failure) : ending.detail;
    return (ending.failure == Cause::Tls ? QObject::tr("it gave no trusted TLS connection (%1)")
            : ending.failure == Cause::Protocol || ending.failure == Cause::Reset
                ? QObject::tr("it gave no whole HTTP response (%1)")
                : QObject::tr("it cannot be reached (%1)"))
        .arg(detail);
}

} // namespace

Result<PageFetcher::Page> PageFetcher::fetch(const MessageParts& request, Nanos timeout,
                                             const StopFlag& stop) {
    const Message message = make_message(request, endpoints_.front().framing);
    Page page{.asked_at = Clock::now()};
    Exchange exchange{&message, &page.response};
    const auto is_huge = [&] {
        return page.response.body_size > Response::body_limit || page.response.ran_out_of_memory;
    };
    // The server may have closed the idle connection meanwhile.
    for (const bool is_fresh : {false, true}) {
        ending_.reset();
        (is_fresh ? pool_.acquire_fresh(0, nullptr) : pool_.acquire(0, nullptr))->send(exchange);
        while (!ending_ && !is_huge() && !stop && Clock::now() < page.asked_at + timeout) {
            reactor_->run_once(Clock::now() + std::chrono::milliseconds(20));
        }
        if (!ending_) {
            exchange.connection->cancel(exchange);
        }
        pool_.sweep();
        if (!ending_ || ending_->status > 0 ||
            (ending_->failure != Cause::Reset && ending_->retry == Retry::No)) {
            break;
        }
    }
    if (is_huge()) {
        return cannot_run(
            QObject::tr("its page is larger than %1 MB. Ask it for less").arg(Response::body_limit >> 20));
    }
    if (!ending_) {
        return cannot_run(QObject::tr("it did not respond in %1")
                              .arg(format_duration(std::ceil(
                                  to_seconds(std::min<Nanos>(timeout, Clock::now() - page.asked_at))))));
    }
    if (ending_->status == 0) {
        return cannot_run(reason_of(*ending_));
    }
    page.status = ending_->status;
    page.answered_at = exchange.first_byte_at;
    return page;
}

} // namespace kneepoint
