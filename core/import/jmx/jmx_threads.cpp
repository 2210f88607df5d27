#include "core/import/jmx/jmx_threads.h"

#include "core/base/format.h"
#include "core/import/import_limits.h"
#include "core/import/jmx/jmx_expression.h"
#include "core/import/jmx/jmx_schedule.h"
#include "core/plan/limits.h"

#include <QObject>

#include <cmath>

namespace kneepoint::jmx {
namespace {

bool allows_rows(const Element& element, double rows, Report& report) {
    if (rows > import_limits::schedule_rows) {
        report.refuse(element, QObject::tr("Its schedule has more than %1 steps. Use fewer, or a ramp.")
                                   .arg(format_count(import_limits::schedule_rows)));
    }
    return !report.fault();
}

class GroupReader {
public:
    GroupReader(const Element& group, Values& values) : group_(group), values_(values) {}

    Threads plain() {
        const double count = std::floor(figure("ThreadGroup.num_threads"));
        const bool is_scheduled = values_.flag(group_, group_["ThreadGroup.scheduler"]);
        const double delay_s = is_scheduled ? figure("ThreadGroup.delay") : 0;
        const double duration_s = is_scheduled ? figure("ThreadGroup.duration") : 0;
        const double end_s = duration_s > 0 ? delay_s + duration_s : limits::duration_s;
        const Profile started =
            Profile({{0, 0}, {delay_s, 0}, {delay_s + figure("ThreadGroup.ramp_time"), count}}).cut_at(end_s);
        return {held(started, end_s), started, loops(1), duration_s > 0};
    }

    Threads stepping() {
        const double count = std::floor(figure("ThreadGroup.num_threads"));
        const auto or_else = [](double given, double fallback) {
            return given >= 1 ? std::floor(given) : fallback;
        };
        const double step = or_else(figure("Start users count"), count);
        const double step_down = or_else(figure("Stop users count"), count);
        const double first = or_else(std::min(figure("Start users count burst"), count), step);
        if (count == 0 || !allows_rows(group_, std::max(count / step, count / step_down), values_.report())) {
            return {};
        }
        const double ramp_s = figure("rampUp");
        const double period_s = figure("Start users period");
        std::vector<Point> points{{0, 0}};
        for (Point at{figure("Threads initial delay"), 0}; at.level < count; at.time_s += period_s) {
            const double size = at.level == 0 ? first : step;
            const double added = std::min(size, count - at.level);
            points.push_back(at);
            at = {at.time_s + ramp_s * added / size, at.level + added};
            points.push_back(at);
        }
        const Profile started(points);
        // The plugin counts one period more where its first step is not filled.
        Point at{points.back().time_s + figure("flighttime") + (count < first ? period_s : 0), count};
        for (const double stop_period_s = figure("Stop users period"); at.level > 0;
             at.time_s += stop_period_s) {
            points.push_back(at);
            at.level = std::max(0.0, at.level - step_down);
            points.push_back(at);
        }
        return {Profile(points), started, loops(-1)};
    }

    Threads ultimate() {
        std::vector<Profile> running;
        std::vector<Profile> started;
        double last_start_s = 0;
        for (const auto& row : rows_of(group_, "ultimatethreadgroupdata", 5, values_)) {
            const double count = std::floor(row[0]);
            const double top_s = row[1] + row[2];
            if (count > 0) {
                started.emplace_back(std::vector<Point>{{0, 0}, {row[1], 0}, {top_s, count}});
                running.emplace_back(std::vector<Point>{{0, 0},
                                                        {row[1], 0},
                                                        {top_s, count},
                                                        {top_s + row[3], count},
                                                        {top_s + row[3] + row[4], 0}});
                last_start_s = std::max(last_start_s, top_s);
            }
        }
        values_.report().spend(20 * std::ssize(running) * std::ssize(running));
        for (Profile& row : started) {
            row = held(row, last_start_s + 1);
        }
        return {sum_of(running), sum_of(started).cut_at(last_start_s), loops(-1)};
    }

    Threads concurrency() {
        const double ramp_s = unit_s() * figure("RampUp");
        const double end_s = ramp_s + unit_s() * figure("Hold");
        const std::vector<Piece> target = pieces_of(group_["TargetLevel"].text.trimmed());
        if (!target.empty() && target[0].kind == Piece::Kind::Function && target[0].text == "__tstFeedback") {
            constexpr double max_by_default = 1000;
            const Profile started(
                {{0, 0}, {0, values_.load_figure(group_, target[0].arguments.value(2), max_by_default)}});
            return {.running = held(started, end_s), .started = started, .follows_timer = true};
        }
        const double count = std::round(figure("TargetLevel"));
        const double steps = ramp_s > 0 ? std::floor(figure("Steps")) : 0;
        std::vector<Point> points{{0, 0}};
        for (int step = 0; step < steps && allows_rows(group_, steps, values_.report()); ++step) {
            points.push_back({ramp_s * step / steps, points.back().level});
            points.push_back({ramp_s * step / steps, std::round(count * (step + 1) / steps)});
        }
        if (steps == 0) {
            points.push_back({ramp_s, count});
        }
        if (values_.number(group_, group_["Iterations"].text, 0) > 0) {
            values_.report().note(
                group_,
                QObject::tr("Its iteration limit is left out: JMeter replaces each thread that reaches "
                            "it, so the load goes on. Once Only steps are not repeated for those."));
        }
        return {held(Profile(points), end_s), Profile(points)};
    }

    Threads open_model() {
        const auto schedule = values_.at_start(group_, group_["OpenModelThreadGroup.schedule"].text);
        const auto load = read_schedule(schedule.value_or("?"));
        if (!load) {
            values_.report().refuse(group_, load.error().message);
            return {};
        }
        return arriving(*load);
    }

    Threads arrivals() {
        const double rate = figure("TargetLevel") / unit_s();
        const double ramp_s = unit_s() * figure("RampUp");
        const double steps = ramp_s > 0 ? std::floor(figure("Steps")) : 0;
        std::vector<Point> points{{0, 0}};
        for (int step = 0; step < steps && allows_rows(group_, steps, values_.report()); ++step) {
            points.push_back({ramp_s * step / steps, points.back().level});
            points.push_back({ramp_s * step / steps, rate * (step + 1) / steps});
        }
        points.insert(points.end(), {{ramp_s, rate}, {ramp_s + unit_s() * figure("Hold"), rate}});
        return arriving({Profile(points)});
    }

    Threads free_form() {
        std::vector<Point> points{{0, 0}};
        for (const auto& row : rows_of(group_, "Schedule", 3, values_)) {
            const double from_s = points.back().time_s;
            points.insert(points.end(),
                          {{from_s, row[0] / unit_s()}, {from_s + row[2] * unit_s(), row[1] / unit_s()}});
        }
        return arriving({Profile(points)});
    }

private:
    double unit_s() { return values_.at_start(group_, group_["Unit"].text) == "M" ? 60 : 1; }

    Threads arriving(const RateLoad& load) {
        if (figure("ConcurrencyLimit") > 0 || figure("ArrivalsLimit") > 0) {
            values_.report().unsupported(group_,
                                         QObject::tr("Its limits on threads and arrivals are left out."));
        }
        return {.running = load.profile,
                .started = Profile({{0, 1}, {load.profile.duration_s(), 1}}),
                .loops = std::max(1.0, std::floor(figure("Iterations"))),
                .arrivals = load};
    }

    double figure(const char* key) { return values_.load_figure(group_, group_[key].text); }

    std::optional<double> loops(double fallback) {
        const QString& raw = group_["ThreadGroup.main_controller"]["LoopController.loops"].text;
        const QString count = values_.at_start(group_, raw).value_or("?").trimmed();
        return (count.isEmpty() ? fallback : count.toDouble()) < 0
                   ? std::nullopt
                   : std::optional(std::floor(values_.load_figure(group_, raw, fallback)));
    }

    static Profile held(const Profile& rise, double end_s) {
        std::vector<Point> points = rise.points();
        points.push_back({std::max(end_s, rise.duration_s()), points.back().level});
        return Profile(std::move(points));
    }

    const Element& group_;
    Values& values_;
};

} // namespace

std::optional<Threads> threads_of(const Element& group, Values& values) {
    static const std::map<QString, Threads (GroupReader::*)()> readers{
        {"ThreadGroup", &GroupReader::plain},
        {"SetupThreadGroup", &GroupReader::plain},
        {"PostThreadGroup", &GroupReader::plain},
        {"OpenModelThreadGroup", &GroupReader::open_model},
        {"ArrivalsThreadGroup", &GroupReader::arrivals},
        {"FreeFormArrivalsThreadGroup", &GroupReader::free_form},
        {"SteppingThreadGroup", &GroupReader::stepping},
        {"UltimateThreadGroup", &GroupReader::ultimate},
        {"ConcurrencyThreadGroup", &GroupReader::concurrency}};
    const auto found = readers.find(group.type);
    if (found == readers.end()) {
        return std::nullopt;
    }
    GroupReader reader(group, values);
    Threads threads = (reader.*found->second)();
    if (threads.running.duration_s() > limits::duration_s || threads.count() > limits::users) {
        values.report().refuse(
            group,
            QObject::tr("A run lasts at most %1, with at most %2 users. Shorten or lower the schedule.")
                .arg(format_duration(limits::duration_s), format_count(limits::users)));
    }
    return threads.running.area() > 0 && threads.loops != 0 && !values.report().fault() ? threads : Threads();
}

std::vector<std::vector<double>> rows_of(const Element& element, const char* key, std::size_t width,
                                         Values& values) {
    std::vector<std::vector<double>> rows;
    for (const Property& row : element[key].items) {
        if (!allows_rows(element, std::ssize(element[key].items), values.report())) {
            break;
        }
        rows.emplace_back(width);
        for (std::size_t i = 0; i < std::min(width, row.items.size()); ++i) {
            rows.back()[i] = values.load_figure(element, row.items[i].text);
        }
    }
    return rows;
}

} // namespace kneepoint::jmx
