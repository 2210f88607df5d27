#include "ui/shell/met_plans.h"

#include "core/base/printable.h"
#include "core/plan/reach.h"
#include "ui/kit/widgets.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QSettings>

namespace kneepoint {
namespace {

constexpr auto met_plans_key = "safety/met_plans";

QString fingerprint_of(const Reach& reach, const QString& place) {
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (QStringList list :
         {reach.hosts + reach.monitored_hosts, reach.files, reach.environment_names, QStringList(place)}) {
        list.sort();
        hash.addData((list.join(QChar(0)) + QChar(1)).toUtf8());
    }
    return hash.result().toHex();
}

QString listed(const QString& heading, const QStringList& items) {
    QString text = heading;
    for (const QString& item : items) {
        text += "\n    " + printable(item);
    }
    return items.isEmpty() ? QString() : text + "\n\n";
}

} // namespace

bool may_use_plan(QWidget* parent, const Plan& plan, const QString& place) {
    const Reach reach = reach_of(plan);
    if (QSettings().value(met_plans_key).toStringList().contains(fingerprint_of(reach, place))) {
        return true;
    }
    const QString lists =
        listed(QObject::tr("It sends requests to:"), reach.hosts) +
        listed(QObject::tr("It reads metrics from:"), reach.monitored_hosts) +
        listed(QObject::tr("It reads these files, and can send what is in them:"), reach.files) +
        listed(QObject::tr("It can send these environment values:"), reach.environment_names);
    if (!confirm(parent, QObject::tr("Use the plan \"%1\"?").arg(printable(QFileInfo(place).fileName())),
                 lists + QObject::tr("You are asked again only if it comes back with other ones."),
                 QObject::tr("Use the plan"))) {
        return false;
    }
    remember_as_met(plan, place);
    return true;
}

void remember_as_met(const Plan& plan, const QString& place) {
    constexpr qsizetype most_remembered = 1000;
    QSettings settings;
    QStringList met = settings.value(met_plans_key).toStringList();
    met.prepend(fingerprint_of(reach_of(plan), place));
    met.removeDuplicates();
    settings.setValue(met_plans_key, met.mid(0, most_remembered));
}

} // namespace kneepoint
