#include "core/engine/preview.h"

#include "core/engine/response_checks.h"
#include "core/engine/transcript.h"
#include "core/plan/masking.h"
#include "core/plan/plan_texts.h"
#include "core/protocols/http/body_decoding.h"

namespace kneepoint {

ResponsePreview::ResponsePreview(const TriedRequest& tried)
    : tried_(tried), content_(decoded_body(tried.content).value_or(QByteArray()),
                              tried.content.headers.first("Content-Type")) {}

QString ResponsePreview::shown(const QString& text) const {
    return without(printable(text.left(4000).toUtf8()), tried_.secrets).simplified().left(300);
}

ResponsePreview::Outcome ResponsePreview::of(const Extractor& extractor) {
    using Match = Extractor::Match;
    if (!extractor.source.isEmpty()) {
        const auto given =
            std::ranges::find(tried_.extracted, extractor.name, &NamedTexts::value_type::first);
        return {given == tried_.extracted.end()
                    ? QObject::tr("Try shows this")
                    : QObject::tr("%1, when it was tried").arg(shown(given->second))};
    }
    Matches found;
    if (!Selector(extractor).find(content_, tried_.content, tried_.cookies, SIZE_MAX, found)) {
        return {QObject::tr("The search takes too many steps"), false};
    }
    const auto count = static_cast<qsizetype>(found.size());
    if (count < (extractor.match == Match::Numbered ? extractor.number : 1)) {
        return {count == 0 ? QObject::tr("Finds nothing") : QObject::tr("Finds only %1").arg(count),
                extractor.fallback || extractor.keeps_old ? std::nullopt : std::optional(false)};
    }
    const QString value = shown((extractor.match == Match::All        ? Value(found.all())
                                 : extractor.match == Match::Last     ? found.at(count - 1)
                                 : extractor.match == Match::Numbered ? found.at(extractor.number - 1)
                                                                      : found.at(0))
                                    .text());
    return {count == 1 ? value
                       : (extractor.match == Match::All ? QObject::tr("%2 values: %1")
                                                        : QObject::tr("%1, one of %2"))
                             .arg(value, QString::number(count)),
            true};
}

ResponsePreview::Outcome ResponsePreview::of(const Expect& expect) const {
    Request request{.expect = expect};
    if (!placeholders_in(request).empty()) {
        return {QObject::tr("Try shows this")};
    }
    // Otherwise an error's status would fail every other check too.
    if (expect.status.empty()) {
        request.expect.status = {tried_.status};
    }
    Scope scope;
    const auto checks = ResponseChecks::compile(request, false, scope);
    if (!checks) {
        return {checks.error().message, false};
    }
    Session session;
    Random unused;
    const CheckOutcome outcome = checks->apply({tried_.status, tried_.content, tried_.time_ms, {}, {}},
                                               session, unused, {session.values});
    return !outcome.failure ? Outcome{QObject::tr("Passes"), true}
                            : Outcome{!expect.status.empty()
                                          ? QObject::tr("The status is %1.").arg(tried_.status)
                                          : shown(outcome.actual.isEmpty() ? outcome.reason : outcome.actual),
                                      false};
}

} // namespace kneepoint
