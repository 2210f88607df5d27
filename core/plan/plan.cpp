#include "core/plan/plan.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

Value::Object variables_of(const Plan& plan) {
    Value::Object variables = plan.variables;
    const auto chosen = std::ranges::find(plan.environments, plan.environment, &Environment::name);
    if (chosen != plan.environments.end()) {
        variables.insert(variables.end(), chosen->variables.begin(), chosen->variables.end());
    }
    return variables;
}

Result<> add_resolve(Plan& plan, const QString& text) {
    const QString host = text.section('=', 0, 0).trimmed().toLower();
    if (!text.contains('=') || host.isEmpty()) {
        return bad_input(QObject::tr("\"%1\" is not HOST=ADDRESS. Write it as in shop.test=127.0.0.1.")
                             .arg(text.left(100)),
                         "resolve");
    }
    plan.resolve[host] = text.section('=', 1).split(QRegularExpression(R"([\s,\[\]]+)"), Qt::SkipEmptyParts);
    return {};
}

void add_event(Plan& plan, Event event) {
    const auto place = std::ranges::upper_bound(plan.events, event.time_s, {}, &Event::time_s);
    plan.events.insert(place, std::move(event));
}

} // namespace kneepoint
