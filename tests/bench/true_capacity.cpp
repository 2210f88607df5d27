#include "tests/bench/true_capacity.h"

#include "core/stats/descriptive.h"
#include "tests/bench/measure.h"
#include "tests/support/checks.h"

namespace kneepoint::bench {
namespace {

/// Prints the time of each ok response. wrk's own rate would count a limiter's burst and its rejections, and
/// miss the requests under way at the end. The delay keeps it from flooding a limiter.
constexpr auto wrk_script = R"(
local ffi = require("ffi")
ffi.cdef("typedef struct { long s, ns; } moment; int clock_gettime(int, moment*);")
local now, monotonic = ffi.new("moment"), 1

function delay() return 40 end

function response(status)
    if status == 200 then
        ffi.C.clock_gettime(monotonic, now)
        print(string.format("ok %.6f", tonumber(now.s) + tonumber(now.ns) / 1e9))
    end
end
)";

/// In this time a burst is used up, and the queue fills.
constexpr double settling_s = 2;

/// Enough to keep every pool full, and too few to fill a queue. A multiple of each pool's size.
constexpr std::size_t connections = 18;

/// The median rate over stretches of about a quarter of the responses, so that one stall of the machine does
/// not count. Workers finish in waves, so each stretch is a whole number of those.
double rate_of(const std::vector<double>& times_s) {
    const std::size_t count = connections * std::max<std::size_t>(1, times_s.size() / 4 / connections);
    std::vector<double> rates;
    for (std::size_t i = count; i < times_s.size(); ++i) {
        rates.push_back(static_cast<double>(count) / (times_s[i] - times_s[i - count]));
    }
    return median(rates);
}

double saturated_rate(const QString& url) {
    const QTemporaryDir folder;
    const QString script = folder.filePath("times.lua");
    test::put_file(script, wrk_script);
    const test::Ended ended =
        measure({test::installed("wrk"), "--threads", "1", "--connections", QString::number(connections),
                 "--duration", "10s", "--timeout", "10s", "--script", script, url})
            .ended;
    std::vector<double> times_s;
    for (const QString& line : ended.output.split('\n')) {
        if (line.startsWith("ok ")) {
            times_s.push_back(line.mid(3).toDouble());
        }
    }
    const double settled_s = times_s.empty() ? 0 : times_s.front() + settling_s;
    std::erase_if(times_s, [settled_s](double time_s) { return time_s < settled_s; });
    if (times_s.size() <= connections) {
        qFatal("wrk got too few responses from %s: %s", qPrintable(url), qPrintable(ended.errors));
    }
    return rate_of(times_s);
}

} // namespace

TrueCapacity measure_with_wrk(const ServerCase& server_case) {
    // The utilisation law: a request takes 1 / rate seconds of all that its pool or its limit can give.
    double total_weight = 0;
    double shared_s = 0;
    double apart_s = 0;
    QString step_apart;
    for (const CaseScenario& scenario : server_case.scenarios) {
        total_weight += scenario.weight;
        for (const CaseStep& step : scenario.steps) {
            const double demand_s = scenario.weight / saturated_rate(server_case.url_of(step));
            if (server_case.is_apart(step)) {
                apart_s += demand_s;
                step_apart = step.name;
            } else {
                shared_s += demand_s;
            }
        }
    }
    server_case.wait_until_idle();
    return {total_weight / std::max(shared_s, apart_s), apart_s > shared_s ? step_apart : QString()};
}

} // namespace kneepoint::bench
