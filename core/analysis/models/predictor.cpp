#include "core/analysis/models/predictor.h"

namespace kneepoint {
namespace {

void scale(LatencyFigures& figures, double factor) {
    for (const auto& [key, member] : latency_figure_keys) {
        figures.*member *= factor;
    }
}

} // namespace

Predictor assuming(double capacity) {
    return {.fits = {{find_model("saturation"), {capacity}}, {find_model("lti"), {capacity}}}};
}

Predictor altered(Predictor predictor, const WhatIf& change) {
    predictor.is_altered = change != WhatIf();
    for (auto& [model, parameters, ruled_out] : predictor.fits) {
        parameters.capacity *= change.capacity;
        parameters.workers *= change.capacity * change.latency;
        parameters.queue *= change.queue;
        parameters.burst *= change.queue;
        // The slowdown belongs to each waiting VU, and is stated for a second's worth of them.
        parameters.slowdown *= change.capacity;
        if (parameters.lti_delay_s) {
            *parameters.lti_delay_s *= change.capacity;
        }
        if (parameters.light_ms) {
            scale(*parameters.light_ms, change.latency);
        }
        for (Path& path : parameters.journey) {
            scale(path.light_ms, change.latency);
            for (Path::Step& step : path.steps) {
                step.latency_ms *= change.latency;
            }
        }
    }
    return predictor;
}

Prediction predict(const Predictor& predictor, const Profile& profile, const Client& client) {
    Prediction prediction{.unknown_from_s = profile.first_time_at_least(predictor.valid_up_to * (1 + 1e-9))};
    const Profile known = profile.cut_at(prediction.unknown_from_s.value_or(INFINITY));
    for (const Fit& fit : predictor.fits) {
        Fit in_time = fit;
        // Saturation knows no timeout, but nothing succeeds that is slower than it under light load.
        if (fit.model->free.empty() && fit.parameters.light_ms &&
            fit.parameters.light_ms->p50 > 1000 * client.most_insistent().timeout_s) {
            in_time.parameters.failure_share = 1;
        }
        prediction.simulations.push_back(simulate(in_time, known, client));
    }
    return prediction;
}

Forecast to_forecast(const Predictor& predictor) {
    Forecast forecast{.source = predictor.source, .valid_up_to = predictor.valid_up_to};
    for (const Fit& fit : predictor.fits) {
        forecast.fits.push_back({fit.model->id, fit.parameters, fit.ruled_out, fit.model->free});
    }
    return forecast;
}

Predictor to_predictor(const Forecast& forecast) {
    Predictor predictor{.source = forecast.source, .valid_up_to = forecast.valid_up_to};
    for (const Forecast::Entry& fit : forecast.fits) {
        predictor.fits.push_back({find_model(model_name(fit.model)), fit.parameters, fit.ruled_out});
    }
    return predictor;
}

} // namespace kneepoint
