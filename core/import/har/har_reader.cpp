#include "core/import/har/har_reader.h"

#include "core/base/format.h"
#include "core/import/base_url.h"
#include "core/import/har/correlation.h"
#include "core/import/har/har_checks.h"
#include "core/import/har/har_journey.h"
#include "core/import/har/har_sites.h"
#include "core/import/har/har_sockets.h"
#include "core/import/recorded_request.h"

#include <QObject>

#include <set>

namespace kneepoint::har {
namespace {

using Entries = std::vector<const Entry*>;

/// A long poll is slow without holding the user up, who goes on meanwhile.
bool is_held_open(const Entries& entries, std::size_t index) {
    constexpr double slow_s = 5;
    constexpr double longest_wait_s = 20;
    const Entry& entry = *entries[index];
    if (entry.type().contains("event-stream") || entry.json["_resourceType"] == "eventsource") {
        return true;
    }
    if (entry.is_navigation || entry.end_s - entry.start_s < slow_s) {
        return false;
    }
    const auto later = std::ranges::lower_bound(entries, entry.start_s + 1, {}, &Entry::start_s);
    return (later != entries.end() && (*later)->start_s < entry.end_s - 1) ||
           (entry.begun.method == "GET" && entry.end_s - entry.start_s >= longest_wait_s);
}

/// The end of the first sign-in at the identity provider: of its last request there, and of the way back.
std::size_t end_of_sign_in(const Entries& entries) {
    constexpr double think_s = 1;
    std::size_t end = 0;
    bool is_back = false;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const Entry& entry = *entries[i];
        if (is_back && entry.start_s - entries[i - 1]->end_s > think_s) {
            break;
        }
        is_back = is_back || (end > 0 && entry.is_navigation && !entry.is_at_identity_provider);
        end = entry.is_at_identity_provider || (entry.is_handover && end > 0) ? i + 1 : end;
    }
    return is_back ? end : 0;
}

class RecordingReader {
public:
    RecordingReader(const ImportOptions& options, ImportedPlan& imported)
        : options_(options), imported_(imported) {}

    void read(Entries entries, const QUrl& tested) {
        drop_assets(entries);
        const bool has_provider = std::ranges::any_of(entries, &Entry::is_at_identity_provider);
        const bool is_provider_tested = std::ranges::all_of(entries, &Entry::is_at_identity_provider);
        const std::size_t sign_in = is_provider_tested ? 0 : end_of_sign_in(entries);
        Entries kept;
        std::size_t before_load = 0;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const Entry& entry = *entries[i];
            const bool is_of_sign_on =
                !is_provider_tested && i >= sign_in && (entry.is_at_identity_provider || entry.is_handover);
            if (is_kept(entry, reason_to_leave_out(entries, i, is_of_sign_on))) {
                kept.push_back(&entry);
                before_load += i < sign_in ? 1 : 0;
            } else if (entry.is_handover && !has_provider) {
                std::ranges::transform(entry.cookies_set(),
                                       std::inserter(session_cookies_, session_cookies_.end()),
                                       &NamedTexts::value_type::first);
            }
        }
        if (has_usable_choice(imported_)) {
            std::deque<Entry> messages;
            Entries all = with_messages(std::span(kept).first(before_load), messages, imported_);
            const std::size_t in_setup = all.size();
            std::ranges::copy(with_messages(std::span(kept).subspan(before_load), messages, imported_),
                              std::back_inserter(all));
            make_plan(all, in_setup, tested);
        }
    }

private:
    void drop_assets(Entries& entries) {
        const auto assets = options_.keep_assets ? 0 : std::erase_if(entries, std::mem_fn(&Entry::is_asset));
        if (assets > 0) {
            imported_.notes
                << QObject::tr("Images, styles, scripts and fonts are left out: %1 in all.").arg(assets);
        }
        if (entries.empty()) {
            imported_.refusal =
                assets > 0 ? QObject::tr("The chosen hosts were asked only for images, styles, scripts and "
                                         "fonts. Keep those (--keep-assets), or choose another host.")
                           : QObject::tr("The recording never leaves the identity provider, %1. Record the "
                                         "application too, or choose that host to test it.")
                                 .arg(imported_.hosts.front().name);
        }
    }

    static QString reason_to_leave_out(const Entries& entries, std::size_t index, bool is_of_sign_on) {
        const Entry& entry = *entries[index];
        return is_of_sign_on                  ? QObject::tr("a part of single sign-on")
               : is_held_open(entries, index) ? QObject::tr("a stream or a long poll")
               : entry.status == 0 && !entry.response("_error").toString().isEmpty()
                   ? QObject::tr("the browser gave up on it")
                   : QString();
    }

    bool is_kept(const Entry& entry, const QString& reason) {
        const QString label = short_label(entry.begun);
        const QString outcome =
            QString("%1 · %2").arg(entry.status).arg(format_latency(1e3 * (entry.end_s - entry.start_s)));
        const bool kept = offer({entry.number, label, reason.isEmpty() ? outcome : reason, reason.isEmpty()},
                                options_, imported_);
        if (!kept && !reason.isEmpty()) {
            imported_.unsupported << QObject::tr("%1 is left out: %2.").arg(label, reason);
        }
        return kept;
    }

    void make_plan(const Entries& entries, std::size_t before_load, const QUrl& tested) {
        const KeepsCookie keeps_cookie = [&](const QString& name) {
            return options_.keep_cookies || session_cookies_.contains(name);
        };
        std::vector<Step> steps;
        for (const Entry* entry : entries) {
            steps.push_back({entry, request_of(*entry, keeps_cookie, imported_)});
        }
        correlate(steps, imported_);
        add_checks(steps, imported_);
        name_origins(steps, tested);
        Plan& plan = imported_.plan;
        plan.setup.children = journey_of(std::span(steps).first(before_load), 0, false);
        plan.scenarios.front().children =
            journey_of(std::span(steps).subspan(before_load), before_load, true);
        if (before_load > 0) {
            plan.setup.setup().per_data_row = !plan.data.empty();
            imported_.notes << QObject::tr("Single sign-on is in the set-up, so each user signs in once, and "
                                           "the identity provider gets no load.");
        }
        for (const auto& [name, value] : options_.values) {
            set_variable(plan.variables, name, value);
        }
    }

    /// The tested origin becomes `${base}`, and each other one a variable of its own.
    void name_origins(std::vector<Step>& steps, const QUrl& tested) {
        const bool has_tested = std::ranges::any_of(
            steps, [&](const Step& each) { return same_origin(each.entry->url, tested); });
        const QUrl main = has_tested ? tested : steps.front().entry->url;
        const QString site = site_of(main.host());
        std::map<QString, QString> names{{origin_text(main), base_variable}};
        Value::Object origins{{base_variable, options_.base.isEmpty() ? origin_text(main) : options_.base}};
        for (Step& step : steps) {
            const Entry& entry = *step.entry;
            const auto [named, is_new] = names.emplace(origin_text(entry.url), base_variable);
            if (is_new && (options_.base.isEmpty() || entry.is_at_identity_provider ||
                           site_of(entry.url.host()) != site)) {
                named->second = QString("%1_%2").arg(base_variable).arg(origins.size() + 1);
                origins.push_back({named->second, named->first});
                imported_.notes
                    << QObject::tr(
                           "Some requests go to %1. That is the variable %2, which does not follow base.")
                           .arg(named->first, named->second);
            }
            if (entry.socket == nullptr) {
                step.request.url.replace(0, origin_of(step.request).size(), reference_to(named->second));
            }
        }
        for (Step& step : steps) {
            auto* body = std::get_if<TextBody>(&step.request.body);
            for (const auto& [origin, name] : names) {
                replace_origin(step.request.url, origin, reference_to(name));
                for (Header& header : step.request.headers) {
                    replace_origin(header.value, origin, reference_to(name));
                }
                if (body != nullptr) {
                    replace_origin(body->text, origin, reference_to(name));
                }
            }
        }
        imported_.plan.variables.insert(imported_.plan.variables.begin(), origins.begin(), origins.end());
    }

    const ImportOptions& options_;
    ImportedPlan& imported_;
    /// Those that a sign-in gave which is left out. Nothing in the plan would set them.
    std::set<QString> session_cookies_;
};

} // namespace

Result<ImportSource> open_har(const QJsonDocument& har) {
    ImportedPlan begun{.kind = ImportedPlan::Kind::Recording};
    return read_entries(har, begun).map([&](std::vector<Entry> read) -> ImportSource {
        mark_single_sign_on(read);
        return [begun, entries = std::make_shared<const std::vector<Entry>>(std::move(read))](
                   const ImportOptions& options) {
            ImportedPlan imported = begun;
            return of_chosen_hosts(*entries, options, imported).map([&](const Entries& chosen) {
                RecordingReader(options, imported).read(chosen, tested_origin(*entries));
                return std::move(imported);
            });
        };
    });
}

} // namespace kneepoint::har
