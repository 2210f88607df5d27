#include "ui/journey/settings_page.h"

#include "core/plan/limits.h"
#include "core/plan/line_syntax.h"
#include "ui/journey/plan_form.h"
#include "ui/kit/number_box.h"
#include "ui/kit/typed_numbers.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

NumberBox* automatic_count(int most) {
    auto* box = new NumberBox(0, most, 0);
    box->allow_none(SettingsPage::tr("automatic"));
    return box;
}

void add_load(PlanForm& form) {
    form.add_number({"timeout_s", SettingsPage::tr("Timeout"),
                     SettingsPage::tr("For each request, counted from its planned time.")},
                    new NumberBox(limits::min_timeout_s, limits::timeout_s, 3, SettingsPage::tr("s")),
                    &Plan::timeout_s, [](Plan& plan, auto value) { plan.timeout_s = *value; });
    form.only_while(
        [](const Plan& plan) { return has_shared_load(plan) && unit_of(plan.load) != Unit::Users; },
        [&] {
            form.add_choice(
                {"arrivals", SettingsPage::tr("Arrivals"),
                 SettingsPage::tr("How VUs are spaced, where the profile is a rate.")},
                {SettingsPage::tr("Evenly spaced"), SettingsPage::tr("Random (Poisson)")},
                [](const Plan& plan) { return static_cast<int>(arrivals_of(plan.load).spacing); },
                [](Plan& plan, int index) { set_spacing(plan.load, static_cast<Spacing>(index)); });
        });
    form.add_number({"threads", SettingsPage::tr("Threads"),
                     SettingsPage::tr("By default as many as the load calls for, leaving one core free.")},
                    automatic_count(limits::threads), &Plan::threads,
                    [](Plan& plan, auto value) { plan.threads = value; });
    form.add_number({"max_connections", SettingsPage::tr("Max connections"),
                     SettingsPage::tr("By default the peak rate times the timeout, and at least 10,000.")},
                    automatic_count(limits::connections), &Plan::max_connections,
                    [](Plan& plan, auto value) { plan.max_connections = value; });
}

void add_connections(PlanForm& form) {
    form.add_choice(
        {"http", SettingsPage::tr("Protocol"),
         SettingsPage::tr("HTTP/2 is agreed by ALPN over TLS, and assumed without it.")},
        {"HTTP/1.1", "HTTP/2"}, [](const Plan& plan) { return static_cast<int>(plan.http); },
        [](Plan& plan, int index) { plan.http = static_cast<HttpVersion>(index); });
    form.add_choice(
        {"connections", SettingsPage::tr("Connections")},
        {SettingsPage::tr("Shared, and kept alive"), SettingsPage::tr("One for each VU, as a new visitor"),
         SettingsPage::tr("One for each request")},
        [](const Plan& plan) { return !plan.keep_alive         ? 2
                                      : plan.connection_per_vu ? 1
                                                               : 0; },
        [](Plan& plan, int index) {
            plan.connection_per_vu = index == 1;
            plan.keep_alive = index != 2;
        });
    form.add_line({"proxy", SettingsPage::tr("Proxy"), SettingsPage::tr("none, or http://host:3128")},
                  &Plan::proxy, [](Plan& plan, const QString& text) {
                      plan.proxy = text.trimmed();
                      return Result<>();
                  });
    form.add_flag({"follow_redirects", SettingsPage::tr("Follow redirects"),
                   SettingsPage::tr("Up to 10 in a step. Another origin gets no credentials.")},
                  &Plan::follow_redirects, [](Plan& plan, bool on) { plan.follow_redirects = on; });
    form.add_line(
        {"resolve", SettingsPage::tr("Resolve"), "shop.test=10.0.0.1,10.0.0.2; api.test=::1"},
        [](const Plan& plan) {
            QStringList entries;
            for (const auto& [host, addresses] : plan.resolve) {
                entries << host + '=' + addresses.join(',');
            }
            return entries.join("; ");
        },
        [](Plan& plan, const QString& text) {
            plan.resolve.clear();
            Result<> added;
            for (const QString& entry :
                 text.trimmed().split(QRegularExpression(R"(\s*;\s*)"), Qt::SkipEmptyParts)) {
                added = added ? add_resolve(plan, entry) : added;
            }
            return added;
        });
}

void add_values(PlanForm& form) {
    form.add_text(
        {"variables", SettingsPage::tr("Variables"), "base = http://localhost:8080"},
        [](const Plan& plan) { return text_of(plan.variables); },
        [](Plan& plan, const QString& text) {
            return parse_variables(text).map(
                [&](const Value::Object& all) { replace_variables(plan.variables, all); });
        });
    form.add_file(
        {"data.file", SettingsPage::tr("Data file"), SettingsPage::tr("CSV: one row for each VU, in turn")},
        [](const Plan& plan) { return plan.data.empty() ? QString() : plan.data.front().file; },
        [](Plan& plan, const QString& path) {
            plan.data.resize(std::max<std::size_t>(1, plan.data.size()));
            plan.data.front().file = path;
            std::erase_if(plan.data, [](const DataSource& each) { return each.file.isEmpty(); });
        });
    form.only_while([](const Plan& plan) { return !plan.data.empty(); },
                    [&] {
                        form.add_line(
                            {"data.columns", SettingsPage::tr("Its columns"),
                             SettingsPage::tr("as in its header, or: user, password")},
                            [](const Plan& plan) {
                                return plan.data.empty() ? QString() : plan.data.front().columns.join(", ");
                            },
                            [](Plan& plan, const QString& text) {
                                plan.data.at(0).columns = text.trimmed().split(
                                    QRegularExpression(R"(\s*[,;]\s*)"), Qt::SkipEmptyParts);
                                return Result<>();
                            });
                    });
    form.add_note(SettingsPage::tr(
        "Write ${name} in a URL, a header or a body for a variable, a column or a value taken from a "
        "response.\nThere are also ${env:NAME}, ${uuid}, ${random:1-100} and ${vu}."));
}

void add_thresholds(PlanForm& form) {
    form.add_text(
        {"thresholds", SettingsPage::tr("Thresholds"),
         "p99_ms < 200\nerror_rate < 1% abort\nmin_capacity > 400"},
        [](const Plan& plan) { return with_local_mark(text_of(plan.thresholds)); },
        [](Plan& plan, const QString& text) {
            return with_decimal_point(text).and_then(parse_thresholds).map([&](const auto& all) {
                plan.thresholds = all;
            });
        });
    form.add_note(
        SettingsPage::tr("One per line: %1. To narrow one, or to end the run when it fails: p95_ms < "
                         "300 from 10 to 60 abort step Log in. With step *, it is on every request.")
            .arg(threshold_names().join(", ")));
    auto* warmup = new NumberBox(0, limits::duration_s, 2, SettingsPage::tr("s"));
    warmup->allow_none(SettingsPage::tr("none"));
    form.add_number({"warmup_s", SettingsPage::tr("Warm-up"),
                     SettingsPage::tr("Charted, but left out of the verdict and the thresholds.")},
                    warmup, &Plan::warmup_s,
                    [](Plan& plan, auto value) { plan.warmup_s = value.value_or(0); });
}

void add_tls(PlanForm& form) {
    const auto add_file = [&](const PlanForm::Field& field, QString TlsOptions::*member) {
        form.add_file(
            field, [member](const Plan& plan) { return plan.tls.*member; },
            [member](Plan& plan, const QString& path) { plan.tls.*member = path; });
    };
    add_file({"tls.ca_file", SettingsPage::tr("CA file"), SettingsPage::tr("the system's")},
             &TlsOptions::ca_file);
    add_file({"tls.cert_file", SettingsPage::tr("Client certificate"), SettingsPage::tr("none")},
             &TlsOptions::cert_file);
    add_file({"tls.key_file", SettingsPage::tr("Its key"), SettingsPage::tr("in the same file")},
             &TlsOptions::key_file);
    form.add_flag(
        {"verify", SettingsPage::tr("Verify the server's certificate")},
        [](const Plan& plan) { return !plan.tls.insecure; },
        [](Plan& plan, bool on) { plan.tls.insecure = !on; });
    form.add_flag(
        {"session_reuse", SettingsPage::tr("Resume TLS sessions"),
         SettingsPage::tr(
             "Saves the server a full handshake on each new connection. A new visitor never resumes.")},
        [](const Plan& plan) { return plan.tls.session_reuse; },
        [](Plan& plan, bool on) { plan.tls.session_reuse = on; });
}

} // namespace

SettingsPage::SettingsPage(Workspace& workspace) {
    const auto card = [&](const QString& title, void (*fill)(PlanForm&)) {
        forms_.push_back(new PlanForm(workspace.document()));
        fill(*forms_.back());
        return make_card(title.isEmpty() ? column({forms_.back()})
                                         : column({make_label(title, "title"), forms_.back()}));
    };
    auto* content = new QWidget;
    content->setLayout(row({{column({{card({}, add_values), 1}, {card({}, add_thresholds), 1}}), 1},
                            {column({card(tr("Load"), add_load), card(tr("Connections"), add_connections),
                                     card(tr("TLS"), add_tls), Spacer()}),
                             1}}));
    setLayout(column({make_scroller(content)}));
    connect(&workspace, &Workspace::changed, this,
            [content, &workspace] { content->setEnabled(!workspace.is_busy()); });
}

bool SettingsPage::show_fault(const Error& error) {
    return std::ranges::any_of(forms_, [&](PlanForm* form) { return form->show_fault(error); });
}

} // namespace kneepoint
