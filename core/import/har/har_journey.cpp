#include "core/import/har/har_journey.h"

#include "core/plan/limits.h"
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

/// Some servers respond to a wrong password with the same status. Then they start no session, or lead
/// elsewhere.
void expect_session(const Step& step, Expect& expect) {
    static const QRegularExpression first_word(R"(^/[a-z_-]{3,}(?![^/]))");
    for (const Header& header : step.entry->response_headers()) {
        const QString start =
            header.is("Location") ? first_word.match(QUrl(header.value).path()).captured() : QString();
        // A page that is called after the user differs between users.
        if (!start.isEmpty() && !step.entry->request("postData")["text"].toString().contains(start.mid(1))) {
            expect.headers.emplace_back("Location", start);
        }
    }
    for (const auto& [name, value] : step.entry->cookies_set()) {
        if (value.size() >= 8 && !name.contains("srf", Qt::CaseInsensitive) &&
            !name.contains("flash", Qt::CaseInsensitive)) {
            expect.headers.emplace_back("Set-Cookie", as_literal(name) + '=');
            return;
        }
    }
}

/// Requests that were all under way at one moment.
struct Wave {
    std::size_t first = 0;
    std::size_t end = 0;
};

Wave wave_from(std::span<const Step> steps, std::size_t first, std::size_t offset) {
    // Browsers round their times, so a request may seem to start just before the one that it waited for ends.
    constexpr double rounding_s = 0.002;
    double first_end_s = steps[first].entry->is_navigation ? 0 : steps[first].entry->end_s;
    std::size_t end = first + 1;
    for (; end < steps.size() && !steps[end].entry->is_navigation &&
           steps[end].last_source < first + offset && steps[end].entry->start_s < first_end_s - rounding_s;
         ++end) {
        first_end_s = std::min(first_end_s, steps[end].entry->end_s);
    }
    return {first, end};
}

Node node_of(std::span<const Step> wave) {
    Node parallel{Parallel()};
    for (const Step& step : wave) {
        parallel.children.push_back({step.request, step.name});
    }
    return wave.size() == 1 ? parallel.children.front() : parallel;
}

void add_pause(double gap_s, std::vector<Node>& nodes) {
    const double think_s = std::min(limits::think_s, std::round(gap_s * 1e3) / 1e3);
    if (nodes.back().is_request()) {
        nodes.back().request().think = {think_s, think_s};
    } else {
        nodes.push_back({Pause{{think_s, think_s}}});
    }
}

} // namespace

void add_checks(std::vector<Step>& steps, ImportedPlan& imported) {
    const bool has_success =
        std::ranges::any_of(steps, [](const Step& each) { return each.entry->status / 100 == 2; });
    for (Step& step : steps) {
        const int status = step.entry->status;
        const bool is_refusal =
            (status == 401 || status == 403) && (step.sends_password || carries_credential(step.request));
        if (status >= 500 || status == 429 || status == 408 || is_refusal ||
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
            } else if (step.sends_password) {
                expect_session(step, step.request.expect);
            }
        }
    }
}

std::vector<Node> journey_of(std::span<const Step> steps, std::size_t first) {
    // A shorter gap is the browser at work, not a person.
    constexpr double shortest_think_s = 0.1;
    std::vector<Node> journey;
    std::vector<Node>* nodes = &journey;
    QHash<QString, int> visits;
    double quiet_from_s = 0;
    bool is_redirected = false;
    for (Wave wave; wave.end < steps.size();) {
        wave = wave_from(steps, wave.end, first);
        const Step& step = steps[wave.first];
        if (const double gap_s = step.entry->start_s - quiet_from_s;
            quiet_from_s > 0 && gap_s >= shortest_think_s) {
            add_pause(gap_s, *nodes);
        }
        if (step.entry->is_navigation && !is_redirected) {
            const QString name =
                (step.request.method == "GET" ? QObject::tr("Open %1") : QObject::tr("Submit %1"))
                    .arg(step.name.section(' ', 1));
            const int visit = ++visits[name];
            nodes =
                &journey.emplace_back(Node{Group(), visit == 1 ? name : name + QString(" (%1)").arg(visit)})
                     .children;
        }
        is_redirected = step.entry->is_navigation ? step.entry->redirects() : is_redirected;
        const std::span together = steps.subspan(wave.first, wave.end - wave.first);
        nodes->push_back(node_of(together));
        for (const Step& each : together) {
            quiet_from_s = std::max(quiet_from_s, each.entry->end_s);
        }
    }
    return journey;
}

} // namespace kneepoint::har
