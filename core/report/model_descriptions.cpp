#include "core/report/model_descriptions.h"

#include "core/base/format.h"

#include <QObject>

#include <numeric>

namespace kneepoint {
namespace {

QString describe_saturation(const Parameters& parameters) {
    return std::isinf(parameters.capacity) ? QObject::tr("Serves all that was tried.")
                                           : QObject::tr("Serves up to %1 VU/s and fails the rest at once.")
                                                 .arg(format_number(parameters.capacity));
}

QString describe_lti(const Parameters& parameters) {
    return parameters.lti_delay_s
               ? QObject::tr("Has no limit: it fits only by subtracting the load of %1 earlier.")
                     .arg(format_duration(*parameters.lti_delay_s))
               : QObject::tr("Serves any load.");
}

QString fate_of_excess(const Parameters& parameters) {
    return parameters.drops_silently ? QObject::tr("more get no response") : QObject::tr("more are rejected");
}

QString describe_queue(const Parameters& parameters) {
    const QString rate = format_number(parameters.capacity);
    if (std::isfinite(parameters.proxy_timeout_s)) {
        return QObject::tr("Serves %1 VU/s. The rest wait, and a proxy gives up on them after %2.")
            .arg(rate, format_latency(std::round(1000 * parameters.proxy_timeout_s)));
    }
    if (std::isinf(parameters.queue)) {
        return QObject::tr("Serves %1 VU/s. The rest wait, in a queue that was never seen to fill.")
            .arg(rate);
    }
    if (parameters.queue < 1) {
        return QObject::tr("Serves %1 VU/s, with no queue; %2.").arg(rate, fate_of_excess(parameters));
    }
    return QObject::tr("Serves %1 VU/s. Up to %2 wait, for up to %3; %4.")
        .arg(rate, format_count(std::llround(parameters.queue)),
             format_latency(std::round(1000 * parameters.queue / parameters.capacity)),
             fate_of_excess(parameters));
}

QString describe_limiter(const Parameters& parameters) {
    return QObject::tr("Admits %1 VU/s, after a burst of %2; %3.")
        .arg(format_number(parameters.capacity), format_count(std::llround(parameters.burst)),
             fate_of_excess(parameters));
}

QString describe_collapse(const Parameters& parameters) {
    const double halving_backlog = parameters.capacity / parameters.slowdown;
    const QString rate = format_number(parameters.capacity);
    if (parameters.queue < 1 || halving_backlog > 50 * std::min(parameters.queue, 20 * parameters.capacity)) {
        return QObject::tr("Serves %1 VU/s, and hardly slows as its backlog grows.").arg(rate);
    }
    return QObject::tr("Serves %1 VU/s at best, and half that with %2 waiting.")
        .arg(rate, format_number(halving_backlog));
}

QString describe_pool(const Parameters& parameters) {
    if (const double busy = parameters.capacity * parameters.light_ms.value_or(LatencyFigures()).mean / 1000;
        parameters.workers > 10 * busy + 10) {
        return QObject::tr("Serves %1 VU/s, and loses too little below that to be a pool.")
            .arg(format_number(parameters.capacity));
    }
    return QObject::tr("Acts as %1 workers with no queue, which could serve %2 VU/s.")
        .arg(format_number(std::min(parameters.workers, 1e5)), format_number(parameters.capacity));
}

QString describe_impulse(const Parameters& parameters) {
    return QObject::tr("Serves %1 of any load, within %2.")
        .arg(format_percent(std::reduce(parameters.taps.begin(), parameters.taps.end())),
             format_duration(static_cast<double>(parameters.taps.size())));
}

struct ModelText {
    QString title;
    QString (*describe)(const Parameters& parameters) = nullptr;
};

ModelText model_text(ModelId id) {
    switch (id) {
    case ModelId::Saturation:
        return {QObject::tr("saturation"), describe_saturation};
    case ModelId::Lti:
        return {QObject::tr("LTI"), describe_lti};
    case ModelId::Queue:
        return {QObject::tr("queue"), describe_queue};
    case ModelId::Limiter:
        return {QObject::tr("limiter"), describe_limiter};
    case ModelId::Collapse:
        return {QObject::tr("collapse"), describe_collapse};
    case ModelId::Pool:
        return {QObject::tr("pool"), describe_pool};
    case ModelId::Impulse:
        return {QObject::tr("impulse"), describe_impulse};
    }
    Q_UNREACHABLE();
}

} // namespace

QString label_of(const Model& model) {
    return model_text(model.id).title;
}

QString describe(const Fit& fit) {
    return model_text(fit.model->id).describe(fit.parameters);
}

} // namespace kneepoint
