#include "core/base/format.h"
#include "core/plan/limits.h"
#include "core/plan/scenarios.h"

#include <QHostAddress>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

Result<> check_range(std::optional<double> value, double least, double most, const char* field) {
    if (value && !(*value >= least && *value <= most)) {
        return bad_input(QObject::tr("%1 is out of range. Use a value from %2 to %3.")
                             .arg(QString::number(*value, 'g', 12), plain_number(least), plain_number(most)),
                         field);
    }
    return {};
}

Result<> check_events(const Plan& plan) {
    if (std::ssize(plan.events) > limits::events) {
        return bad_input(QObject::tr("The plan has %1 events. Use at most %2.")
                             .arg(plan.events.size())
                             .arg(limits::events),
                         "events");
    }
    for (const Event& event : plan.events) {
        if (!(event.time_s >= 0 && event.time_s < plan.profile.duration_s())) {
            return bad_input(QObject::tr("The event \"%1\" at %2 s is outside the profile, which ends at %3 "
                                         "s. Move it, or lengthen the profile.")
                                 .arg(label_of(event), plain_number(event.time_s),
                                      plain_number(plan.profile.duration_s())),
                             "events");
        }
    }
    return {};
}

Result<> check_connections(const Plan& plan) {
    for (const auto& [host, addresses] : plan.resolve) {
        if (addresses.isEmpty() || std::ranges::any_of(addresses, [](const QString& text) {
                return QHostAddress(text).isNull() || !text.contains(QRegularExpression(R"(:|\..*\..*\.)"));
            })) {
            return bad_input(
                QObject::tr("\"%1\" must resolve to IP addresses, such as 127.0.0.1 or ::1, with no port.")
                    .arg(host.left(100)),
                "resolve");
        }
    }
    if (plan.tls.cert_file.isEmpty() && !plan.tls.key_file.isEmpty()) {
        return bad_input(QObject::tr("A client key needs its certificate. Name that file too."),
                         "tls.cert_file");
    }
    return {};
}

/// A mistyped host would send the load to the real one.
Result<> check_resolve_is_used(const Plan& plan) {
    bool is_used = plan.resolve.empty() || !plan.proxy.isEmpty();
    for (std::size_t i = 0; i < request_count(plan) && !is_used; ++i) {
        const QString origin = origin_of(request_at(plan, i));
        is_used = origin.contains("${") || plan.resolve.contains(parse_url(origin).value_or(QUrl()).host());
    }
    return is_used ? Result<>()
                   : bad_input(
                         QObject::tr("No request goes to \"%1\". Spell the host as in the URL, with no port.")
                             .arg(plan.resolve.begin()->first.left(100)),
                         "resolve");
}

Result<> check_growth(const Plan& plan) {
    if (plan.body_bytes && std::ranges::none_of(plan.requests, takes_body)) {
        return bad_input(QObject::tr("A %1 request has no body to grow. Use POST or PUT.")
                             .arg(plan.requests.front().method),
                         request_field(plan, 0, "method"));
    }
    return {};
}

Result<> check_requests(const Plan& plan) {
    if (plan.requests.empty() || request_count(plan) > limits::requests) {
        return bad_input(
            QObject::tr("A plan needs from 1 to %1 requests, each with a url.").arg(limits::requests),
            "requests");
    }
    for (std::size_t i = 0; i < request_count(plan); ++i) {
        if (const auto checked = check_request(request_at(plan, i)); !checked) {
            return bad_input(checked.error().message,
                             request_field(plan, i, qPrintable(checked.error().field)));
        }
    }
    for (const auto& [name, value] : plan.variables) {
        if (const auto checked = check_variable_name(name); !checked) {
            return bad_input(checked.error().message, "variables");
        }
    }
    if (plan.setup.per_data_row && !plan.setup.requests.empty() && plan.data.file.isEmpty()) {
        return bad_input(QObject::tr("A set-up for each data row needs a data file."), "data.file");
    }
    return {};
}

Result<> check_scenarios(const Plan& plan) {
    for (const Steps& steps : steps_by_scenario(plan)) {
        const auto requests = std::span(plan.requests).subspan(steps.first, steps.count);
        if (std::ranges::all_of(requests, &Request::once)) {
            return bad_input(
                QObject::tr("Every step of this scenario is sent only once. Leave one to repeat."),
                request_field(plan, steps.first, "once"));
        }
    }
    Result<> checked;
    for (const Scenario& scenario : plan.scenarios) {
        checked =
            checked.and_then([&] { return check_range(scenario.weight, 1e-6, 1e9, "weight"); }).and_then([&] {
                return check_range(scenario.loops, 1, 1e9, "loops");
            });
    }
    return checked;
}

} // namespace

Result<> check_thresholds(const Plan& plan) {
    if (std::ssize(plan.thresholds) > limits::thresholds) {
        return bad_input(
            QObject::tr("There are too many thresholds. Use at most %1.").arg(limits::thresholds),
            "thresholds");
    }
    for (const Threshold& threshold : plan.thresholds) {
        if (const auto checked = check_threshold(threshold); !checked) {
            return checked;
        }
        if (threshold.step.isEmpty()) {
            continue;
        }
        const std::vector<Part> parts = parts_named(plan, threshold.step);
        if (parts.empty()) {
            return bad_input(QObject::tr("No step or scenario is named \"%1\".").arg(threshold.step),
                             "thresholds");
        }
        const auto has_the_name = [&](const Scenario& each) {
            return each.steps > 1 && each.name.compare(threshold.step, Qt::CaseInsensitive) == 0;
        };
        if (!parts.front().is_scenario && std::ranges::any_of(plan.scenarios, has_the_name)) {
            return bad_input(QObject::tr("\"%1\" names both a step and a scenario, so a threshold cannot "
                                         "tell which is meant. Rename one.")
                                 .arg(threshold.step),
                             "thresholds");
        }
    }
    return {};
}

Result<> check_load(const Plan& plan) {
    const auto check = [](const Profile& profile, bool closed) {
        return closed ? check_has_users(profile) : check_has_load(profile);
    };
    if (!has_own_profiles(plan)) {
        return check(plan.profile, plan.closed);
    }
    for (const Scenario& scenario : plan.scenarios) {
        if (const auto checked = check(*scenario.profile, scenario.closed); !checked) {
            return bad_input(scenario.name + ": " + checked.error().message, checked.error().field);
        }
    }
    return {};
}

Result<> check_settings(const Plan& plan) {
    for (const Result<>& checked :
         {check_requests(plan),
          check_range(plan.timeout_s, limits::min_timeout_s, limits::timeout_s, "timeout_s"),
          check_range(plan.expected_rate, 0.001, limits::rate_per_s, "expected_rate"),
          check_range(plan.threads, 1, limits::threads, "threads"),
          check_range(plan.max_connections, 1, limits::connections, "max_connections"),
          check_range(plan.warmup_s, 0, limits::duration_s, "warmup_s"),
          check_range(plan.setup.refresh_s, 0.1, limits::duration_s, "setup.refresh_s"),
          check_connections(plan), check_thresholds(plan)}) {
        if (!checked) {
            return checked;
        }
    }
    return check_scenarios(plan);
}

Result<> check_plan(const Plan& plan) {
    if (plan.warmup_s > 0 && plan.warmup_s >= plan.profile.duration_s()) {
        return bad_input(QObject::tr("The warm-up lasts for the whole profile. Shorten it."), "warmup_s");
    }
    return check_settings(plan)
        .and_then([&] { return has_own_profiles(plan) ? Result<>() : check_points(plan.profile.points()); })
        .and_then([&] { return check_resolve_is_used(plan); })
        .and_then([&] { return check_load(plan); })
        .and_then([&] { return check_growth(plan); })
        .and_then([&] { return check_events(plan); });
}

} // namespace kneepoint
