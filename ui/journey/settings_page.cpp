#include "core/plan/limits.h"
#include "core/plan/plan_load.h"
#include "ui/journey/plan_pages.h"
#include "ui/journey/tables.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

void add_plan_fields(PlanForm& form) {
    form.add_line({"plan_name", QObject::tr("Name"), QObject::tr("for its runs and reports")},
                  form.at(&Plan::name));
    form.add_line({"plan_description", QObject::tr("Description")}, form.at(&Plan::description));
}

void add_load_fields(PlanForm& form) {
    form.add_number({"timeout_s", QObject::tr("Timeout"),
                     QObject::tr("For each request, counted from its planned time.")},
                    new NumberBox(limits::min_timeout_s, limits::timeout_s, 3, QObject::tr("s")),
                    form.at(&Plan::timeout_s));
    form.only_while(
        [](const Plan& plan) { return has_shared_load(plan) && unit_of(plan.load) != Unit::Users; },
        [&] {
            form.add_choice(
                {"arrivals", QObject::tr("Arrivals"),
                 QObject::tr("How VUs are spaced, where the profile is a rate.")},
                {QObject::tr("Evenly spaced"), QObject::tr("Random (Poisson)")},
                Binding<Spacing>{[](const Plan& plan) { return arrivals_of(plan.load).spacing; },
                                 [](Plan& plan, Spacing spacing) { set_spacing(plan.load, spacing); }});
        });
    form.add_number({"seed", QObject::tr("Random seed"),
                     QObject::tr("With a number here, each run makes the same random choices.")},
                    optional_number(INT32_MAX, 0, QObject::tr("new in each run")), form.at(&Plan::seed));
    form.add_number({"grace_s", QObject::tr("Time to finish"),
                     QObject::tr("No step begins later than this after the end of the profile.")},
                    optional_number(limits::duration_s, 3, QObject::tr("usual"), QObject::tr("s")),
                    form.at(&Plan::grace_s));
    form.add_number({"threads", QObject::tr("Threads"),
                     QObject::tr("By default as many as the load calls for, leaving one core free.")},
                    optional_number(limits::threads, 0, QObject::tr("automatic")), form.at(&Plan::threads));
}

void add_connection_fields(PlanForm& form) {
    form.add_choice({"http", QObject::tr("Protocol"),
                     QObject::tr("HTTP/2 is agreed by ALPN over TLS, and assumed without it.")},
                    {"HTTP/1.1", "HTTP/2"}, form.at(&Plan::http));
    form.add_choice({"connections", QObject::tr("Connections")},
                    {QObject::tr("Shared, and kept alive"), QObject::tr("One for each VU, as a new visitor"),
                     QObject::tr("One for each request")},
                    Binding<int>{[](const Plan& plan) {
                                     return !plan.keep_alive ? 2 : plan.connection_per_vu ? 1 : 0;
                                 },
                                 [](Plan& plan, int index) {
                                     plan.connection_per_vu = index == 1;
                                     plan.keep_alive = index != 2;
                                 }});
    form.add_number(
        {"max_connections", QObject::tr("Open at most"),
         QObject::tr("By default the peak rate times the timeout, and at least 10,000.")},
        optional_number(limits::connections, 0, QObject::tr("automatic"), QObject::tr("connections")),
        form.at(&Plan::max_connections));
    form.add_line({"proxy", QObject::tr("Proxy"), QObject::tr("none, or http://host:3128")},
                  {&Plan::proxy, [](Plan& plan, const QString& text) { plan.proxy = text.trimmed(); }});
    form.add_flag({"follow_redirects", QObject::tr("Follow redirects"),
                   QObject::tr("Up to 10 in a step. Another origin gets no credentials.")},
                  form.at(&Plan::follow_redirects));
}

void add_address_table(PlanForm& form) {
    form.add_table(
        {"resolve", QObject::tr("Addresses")},
        {{.title = QObject::tr("Host"), .hint = fixed_hint("shop.test")},
         {.title = QObject::tr("Use these addresses, and no DNS"),
          .stretch = 3,
          .hint = fixed_hint("10.0.0.1, 10.0.0.2")}},
        [](const Plan& plan) {
            TableRows rows;
            for (const auto& [host, addresses] : plan.resolve) {
                rows << TableRow{host, addresses.join(", ")};
            }
            return rows;
        },
        [](Plan& plan, const TableRows& rows) {
            static const QRegularExpression separator(R"([,;\s]+)");
            plan.resolve.clear();
            return each_row(rows, [&](const TableRow& row) {
                const QStringList addresses = row[1].split(separator, Qt::SkipEmptyParts);
                return row[0].trimmed().isEmpty() || addresses.isEmpty()
                           ? bad_input(QObject::tr("Give a host and at least one address."))
                           : add_resolve(plan, row[0].trimmed() + '=' + addresses.join(','));
            });
        });
}

void add_tls_fields(PlanForm& form) {
    form.add_file({"tls.ca_file", QObject::tr("CA file"), QObject::tr("the system's")},
                  form.at(&Plan::tls, &TlsOptions::ca_file));
    form.add_file({"tls.cert_file", QObject::tr("Client certificate"), QObject::tr("none")},
                  form.at(&Plan::tls, &TlsOptions::cert_file));
    form.add_file({"tls.key_file", QObject::tr("Client key"), QObject::tr("in the same file")},
                  form.at(&Plan::tls, &TlsOptions::key_file));
    form.add_flag({"verify", QObject::tr("Verify the server's certificate")},
                  {[](const Plan& plan) { return !plan.tls.insecure; },
                   [](Plan& plan, bool on) { plan.tls.insecure = !on; }});
    form.add_flag(
        {"session_reuse", QObject::tr("Resume TLS sessions"),
         QObject::tr(
             "Saves the server a full handshake on each new connection. A new visitor never resumes.")},
        form.at(&Plan::tls, &TlsOptions::session_reuse));
}

} // namespace

QWidget* make_settings_page(Workspace& workspace) {
    const auto card = [&](const QString& title, void (*fill)(PlanForm&)) {
        return make_form_card(workspace, title, fill);
    };
    return make_scroller(make_holder(
        row({{column({card(QObject::tr("Plan"), add_plan_fields),
                      card(QObject::tr("Headers of every request"),
                           [](PlanForm& form) { add_header_table(form, form.at(&Plan::headers)); }),
                      card(QObject::tr("Load"), add_load_fields), Spacer()}),
              1},
             {column({card(QObject::tr("Connections"), add_connection_fields),
                      card(QObject::tr("Fixed addresses"), add_address_table),
                      card(QObject::tr("TLS"), add_tls_fields), Spacer()}),
              1}})));
}

} // namespace kneepoint
