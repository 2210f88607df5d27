#include "ui/shell/preflight.h"

#include "core/base/format.h"
#include "core/engine/compiled_plan.h"
#include "core/plan/secrets.h"
#include "ui/kit/widgets.h"

#include <QInputDialog>
#include <QSettings>

namespace kneepoint {

bool may_run_commands(QWidget* parent, const Plan& plan) {
    const QString commands = describe_commands(plan.events);
    return commands.isEmpty() ||
           confirm(parent, QObject::tr("Run these commands on this machine, with your rights?"), commands,
                   QObject::tr("Run them"));
}

QString load_of_up_to(double peak_rate, double max_vus) {
    return QObject::tr("up to %1 VU/s · up to %2 VUs")
        .arg(format_number(peak_rate), format_count(std::llround(max_vus)));
}

bool may_load_hosts(QWidget* parent, const Plan& plan, const QProcessEnvironment& environment,
                    const QString& load) {
    QSettings settings;
    const QStringList allowed = settings.value("safety/allowed_hosts").toStringList();
    QStringList hosts = remote_hosts(plan, environment);
    hosts.removeIf([&](const QString& host) { return allowed.contains(host); });
    if (hosts.isEmpty()) {
        return true;
    }
    const QString detail = QObject::tr("%1\n\nThis goes to another machine, and can bring a service down: "
                                       "test only what you may test. You are asked once for each host.")
                               .arg(load);
    if (!confirm(parent, QObject::tr("Send load to %1?").arg(hosts.join(", ")), detail,
                 QObject::tr("Send the load"))) {
        return false;
    }
    settings.setValue("safety/allowed_hosts", allowed + hosts);
    return true;
}

bool gather_secrets(QWidget* parent, const Plan& plan, QProcessEnvironment& environment,
                    const QStringList& known_elsewhere) {
    for (const QString& name : environment_names(plan)) {
        if (environment.contains(name) || known_elsewhere.contains(name)) {
            continue;
        }
        bool given = false;
        const QString question =
            QObject::tr("The plan needs a value for %1.\nIt is kept in memory, and never stored.").arg(name);
        const QString value =
            QInputDialog::getText(parent, "Kneepoint", as_html(question), QLineEdit::Password, {}, &given);
        if (!given) {
            return false;
        }
        environment.insert(name, value);
    }
    return true;
}

} // namespace kneepoint
