#pragma once

#include "tests/bench/cores.h"
#include "tests/support/program.h"

#include <map>

namespace kneepoint::bench {

/// A program that has run to its end, with what it used.
struct Measured {
    test::Ended ended;
    double cpu_us = 0;
    double peak_mb = 0;
    double seconds = 0;

    /// The number in the first group of `pattern`, in its output.
    double figure(const char* pattern) const;
};

Measured measure(const QStringList& command);
Measured measure_kneepoint(const QStringList& arguments);

/// Figures of several rounds, by name.
class Rounds {
public:
    void add(const QString& name, double value) { values_[name].push_back(value); }
    double median_of(const QString& name) const;
    /// "12 µs (11 to 14)"
    QString spread(const QString& name, const QString& unit = {}) const;
    /// The geometric mean of the rounds' ratios, with its 95% interval.
    QString ratio(const QString& name, const QString& other) const;

private:
    std::map<QString, std::vector<double>> values_;
};

/// Makes the server on the first core.
template <typename Server>
std::unique_ptr<Server> on_server_core() {
    const OnCore core(0);
    return std::make_unique<Server>();
}

} // namespace kneepoint::bench
