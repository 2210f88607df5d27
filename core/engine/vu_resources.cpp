#include "core/engine/redirect.h"
#include "core/engine/vu_driver.h"
#include "core/markup/embedded_resources.h"
#include "core/plan/masking.h"
#include "core/protocols/http/body_decoding.h"

namespace kneepoint {
namespace {

constexpr qsizetype max_resources = 1000;

} // namespace

bool VuDriver::takes_resource(const Vu& vu, const QUrl& url) const {
    const ResourceFilter& filter = *compiled_.steps[vu.step].resources;
    const bool is_own =
        std::ranges::any_of(compiled_.endpoints, [&](const Endpoint& each) { return each.serves(url); });
    if (!is_own && filter.only.pattern().isEmpty()) {
        compiled_.shared->note(
            QObject::tr("Embedded resources on servers that the plan does not name were left out."));
    }
    return filter.takes(url, is_own);
}

bool VuDriver::fetch_resources(Vu& vu) {
    const CompiledStep& step = compiled_.steps[vu.step];
    const QByteArray type = vu.response.first_header("Content-Type").value_or("text/html");
    if (vu.outcome.failure || !type.toLower().contains("html")) {
        return false;
    }
    const Nanos from = clock_.now();
    clock_.reactor().flush();
    vu.to_fetch.clear();
    if (const auto body = decoded_body(vu.response); !body) {
        vu.outcome = {body.error().is_damaged ? Cause::Check : Cause::Unchecked, body.error().reason};
    } else {
        for (const QUrl& url : embedded_resources(Markup::parse(*body, type), parts_sent(vu).url.whole())) {
            if (takes_resource(vu, url) && !(step.resources->is_cached && vu.whole->fetched.contains(url))) {
                vu.to_fetch << url;
                vu.whole->fetched << url;
            }
        }
    }
    interpreter_.spend(vu, from);
    if (vu.to_fetch.size() > max_resources) {
        vu.outcome = {Cause::Unchecked,
                      QObject::tr("The page has more than %1 embedded resources.").arg(max_resources)};
    }
    if (vu.outcome.failure || vu.to_fetch.isEmpty()) {
        return false;
    }
    fork(vu, std::vector<std::size_t>(std::min<qsizetype>(step.resources->at_once, vu.to_fetch.size())),
         true);
    return true;
}

bool VuDriver::fetch_next(Vu& vu) {
    Vu& page = *vu.parent;
    if (vu.own() != nullptr && interpreter_.observer != nullptr) {
        interpreter_.observer->exchanged(vu, VuObserver::Stage::Fetched);
    }
    if (vu.own() != nullptr && vu.outcome.failure) {
        vu.whole->fetched.remove(vu.resource);
    }
    if (vu.own() != nullptr && vu.outcome.failure && !page.outcome.failure) {
        page.outcome = {vu.outcome.failure, QObject::tr("An embedded resource failed."),
                        shareable(vu.own()->parts.url.whole().path())};
    }
    if (vu.outcome.failure == Cause::Stopped) {
        page.to_fetch.clear();
        page.must_stop = true;
    }
    if (page.to_fetch.isEmpty()) {
        return false;
    }
    const QUrl& url = vu.resource = page.to_fetch.takeFirst();
    const auto endpoint = compiled_.other_origins->forbidden_host(url)
                              ? std::nullopt
                              : pool_.find_or_add(url, *compiled_.other_origins);
    if (!endpoint) {
        page.outcome = {
            Cause::Unchecked,
            QObject::tr(
                "The embedded resources are on too many hosts, or on one that this agent may not send to.")};
        page.to_fetch.clear();
        return false;
    }
    vu.endpoint = *endpoint;
    vu.response.keep = Response::Keep::Headers;
    await_response(vu);
    follow(vu, request_for_resource(parts_sent(page), url));
    return true;
}

} // namespace kneepoint
