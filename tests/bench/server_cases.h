#pragma once

#include "tests/support/servers.h"

namespace kneepoint::bench {

struct CaseStep {
    QString name;
    /// For how long the server sleeps.
    double cost_s = 0;
    /// The mean pause after it, which varies by half of that either way.
    double think_s = 0;
};

struct CaseScenario {
    QString name;
    double weight = 1;
    std::vector<CaseStep> steps;
};

/// One plan against a running server of its own.
struct ServerCase {
    /// Fit for a file's name, as in `tomcat-journey`.
    QString name;
    std::shared_ptr<const test::ServerProcess> server;
    /// What the server does under too much load.
    QString story;
    /// The step "Pay" has a pool or a limit of its own. All others share one.
    bool pay_is_apart = false;
    std::vector<CaseScenario> scenarios;

    bool is_apart(const CaseStep& step) const { return pay_is_apart && step.name == "Pay"; }
    QString url_of(const CaseStep& step) const;
    /// For a plan file, whose profile the command line overrides.
    QJsonObject plan_json() const;
    /// Returns once the server has worked off its queue, and its token buckets are full again.
    void wait_until_idle() const;
};

/// Each kind of server with one request, a journey and a mix.
std::vector<ServerCase> start_capacity_cases();
/// One server that queues and one that limits, with one request.
std::vector<ServerCase> start_linearity_cases();

} // namespace kneepoint::bench
