#include "ui/state/trial.h"

#include "ui/state/document.h"

namespace kneepoint {
namespace {

/// All scenarios, starting with the chosen one.
std::vector<std::size_t> scenarios_from(const Document& document) {
    std::vector<std::size_t> all(document.plan().scenarios.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = (document.scenario_index() + i) % all.size();
    }
    return all;
}

QStringList urls_of(const Plan& plan) {
    QStringList urls;
    for (const Node* step : all_requests(plan)) {
        urls << step->request().url;
    }
    return urls;
}

} // namespace

Trial::Trial(Document& document) : document_(document) {
    // The responses stay in view while the user writes checks, but are cleared once any URL changes.
    connect(&document_, &Document::changed, this, [this] {
        if (const QStringList urls = urls_of(document_.plan()); std::exchange(tried_urls_, urls) != urls) {
            forget();
        }
    });
    connect(&document_, &Document::replaced, this, &Trial::forget);
}

void Trial::start() {
    job_.start([this, plan = document_.plan(), scenarios = scenarios_from(document_),
                environment = document_.environment](const StopFlag& stop) {
        return [this, responses = try_once(plan, scenarios, environment, stop)] {
            responses_ = responses;
            emit responses_changed();
            emit busy_changed();
            if (!responses && !responses.error().field.isEmpty()) {
                emit failed(responses.error());
            }
        };
    });
    emit busy_changed();
}

void Trial::forget() {
    responses_ = std::vector<TriedRequest>();
    emit responses_changed();
}

} // namespace kneepoint
