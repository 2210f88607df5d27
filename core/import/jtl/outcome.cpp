#include "core/import/jtl/outcome.h"

#include "core/base/csv_reader.h"
#include "core/import/jtl/values.h"
#include "core/plan/secrets.h"

#include <QObject>

namespace kneepoint::jtl {
namespace {

/// JMeter puts the exception's class in the code, and its text in the message.
bool mentions(const Fields& fields, std::string_view words) {
    return fields.code.find(words) != std::string_view::npos ||
           fields.message.find(words) != std::string_view::npos;
}

bool is_exception(const Fields& fields) {
    return fields.code.starts_with("Non HTTP") || fields.code.find("Exception") != std::string_view::npos;
}

/// The first that matches counts: a handshake or a connect that timed out is a timeout.
constexpr std::array<std::pair<std::string_view, Cause>, 19> exception_causes{
    {{"Timeout", Cause::Timeout},
     {"timed out", Cause::Timeout},
     {"UnknownHost", Cause::Dns},
     {"UnresolvedAddress", Cause::Dns},
     // JMeter closes its own sockets when a thread is told to stop.
     {"Socket closed", Cause::Stopped},
     {"RequestAborted", Cause::Stopped},
     {"InterruptedException", Cause::Stopped},
     {"Connection reset", Cause::Reset},
     {"Broken pipe", Cause::Reset},
     {"javax.net.ssl", Cause::Tls},
     {"java.security", Cause::Tls},
     {"ConnectException", Cause::Refused},
     {"NoRouteToHost", Cause::Refused},
     {"unreachable", Cause::Refused},
     {"NoHttpResponse", Cause::Reset},
     {"ConnectionClosed", Cause::Reset},
     {"TruncatedChunk", Cause::Reset},
     {"EOFException", Cause::Reset},
     {"SocketException", Cause::Reset}}};

} // namespace

Cause cause_of(const Fields& failed) {
    if (!is_exception(failed)) {
        // JMeter counts any status below 400 as a success, so a failure with one is due to an assertion or a
        // resource.
        const auto status = parse_whole(failed.code);
        return status >= 400 && status <= 999 ? http_cause(static_cast<int>(*status)) : Cause::Check;
    }
    for (const auto& [words, cause] : exception_causes) {
        if (mentions(failed, words)) {
            return cause;
        }
    }
    return Cause::Protocol;
}

std::optional<Drop> drop_of(const Fields& failed) {
    if (!is_exception(failed)) {
        return std::nullopt;
    }
    if (mentions(failed, "BindException") || mentions(failed, "Cannot assign requested address")) {
        return Drop::Ports;
    }
    return mentions(failed, "Too many open files") ? std::optional(Drop::Descriptors) : std::nullopt;
}

QString reason_of(const Fields& failed) {
    const auto start_of = [](std::string_view text) { return text_of(text.substr(0, 2000)); };
    const QString response = start_of(failed.code) + ' ' + start_of(failed.message);
    const bool by_assertion = !failed.failure.empty() && !is_exception(failed);
    const QString reason = by_assertion ? start_of(failed.failure)
                           : cause_of(failed) == Cause::Check
                               ? QObject::tr("JMeter marked it as failed. %1").arg(response)
                               : response;
    return masked(reason, {}).simplified().left(300);
}

} // namespace kneepoint::jtl
