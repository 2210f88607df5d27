#include "core/import/jmx/jmx_timers.h"

#include "core/plan/limits.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint::jmx {
namespace {

/// A Constant Throughput Timer's `calcMode`.
enum class Mode { ThisThread, AllThreads, GroupThreads, AllShared, GroupShared };

Mode mode_of(const Element& timer, Values& values) {
    // Plans have it as a number, as a resource key, or in the words of JMeter's window.
    static const QStringList labels{
        "this thread only", "all active threads", "all active threads in current thread group",
        "all active threads (shared)", "all active threads in current thread group (shared)"};
    const QString text = values.plain(timer, timer["calcMode"].text).value_or("?").trimmed();
    for (int mode = 0; mode < labels.size(); ++mode) {
        if (text.isEmpty() ||
            QStringList{QString::number(mode), QString("calcMode.%1").arg(mode + 1), labels[mode]}.contains(
                text)) {
            return static_cast<Mode>(mode);
        }
    }
    values.report().refuse(
        timer,
        QObject::tr("Its mode \"%1\" is not known. Save the plan from JMeter again.").arg(text.left(60)));
    return Mode::ThisThread;
}

/// The sum of some delays.
class Delay {
public:
    Delay(Values& values, std::vector<Node>& steps) : values_(values), steps_(steps) {}

    void add(const Element& element, const QString& raw) {
        static const QRegularExpression drawn(R"(^random:(\d+)-(\d+)$)");
        const Term term = values_.term(element, raw.trimmed());
        if (const auto range = drawn.match(term.placeholder); range.hasMatch()) {
            const auto [least, most] =
                std::minmax({range.captured(1).toDouble(), range.captured(2).toDouble()});
            add_range(least, most);
        } else if (term.value) {
            const double fixed_ms = std::max(0.0, number_in(term).value_or(0));
            add_range(fixed_ms, fixed_ms);
        } else {
            // JMeter takes what is no number for 0.
            scripts_ << '(' + js_number(term) + " || 0)";
        }
    }

    void add_timer(const Element& timer) {
        // A standard normal deviate, by the Box-Muller transform.
        static const QString normal =
            "Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random())";
        const QString& offset = timer["ConstantTimer.delay"].text;
        const Term range = values_.term(timer, timer["RandomTimer.range"].text.trimmed());
        const double range_ms = std::abs(number_in(range).value_or(0));
        if (range.value && (range_ms == 0 || timer.type == "UniformRandomTimer")) {
            add(timer, offset);
            add_range(0, range_ms);
        } else if (timer.type == "GaussianRandomTimer") {
            scripts_ << QString("Math.abs(%1 + %2 * %3)")
                            .arg(js_number(values_.term(timer, offset)), js_number(range), normal);
        } else {
            add(timer, offset);
            // With a mean of hundreds of milliseconds, a Poisson distribution is a normal one.
            scripts_ << (timer.type == "UniformRandomTimer"
                             ? js_number(range) + " * Math.random()"
                             : QString("Math.max(0, %1 + Math.sqrt(%1) * %2)").arg(js_number(range), normal));
        }
    }

    void finish() {
        values_.flush(steps_);
        // One step waits for an hour at most.
        constexpr int most_steps = 200;
        const int count =
            static_cast<int>(std::min<double>(most_steps, std::ceil(range_.max_s / limits::think_s)));
        for (int step = 0; step < count; ++step) {
            steps_.push_back({Pause{{range_.min_s / count, range_.max_s / count}}});
        }
        if (!scripts_.isEmpty()) {
            steps_.push_back({Pause{.expression = '(' + scripts_.join(" + ") + ") / 1000"}});
        }
    }

private:
    void add_range(double least_ms, double most_ms) {
        const auto sum = [](double seconds, double more_ms) {
            return std::round(seconds * 1e6 + more_ms * 1e3) / 1e6;
        };
        range_ = {sum(range_.min_s, least_ms), sum(range_.max_s, most_ms)};
    }

    Values& values_;
    std::vector<Node>& steps_;
    Think range_;
    QStringList scripts_;
};

QString clock_of(const Element& element) {
    return QString("%1 %2").arg(element.name.left(40), QString::number(element.line)).trimmed();
}

double rate_of(const Element& timer, double period_s, Values& values) {
    const double rate = values.load_figure(timer, timer["throughput"].text) / period_s;
    if (!(rate > 0)) {
        values.report().refuse(timer, QObject::tr("Its throughput is 0. Change it, or disable the timer."));
        return 1;
    }
    return rate;
}

} // namespace

bool Timers::is_for_all_groups(const Element& timer) const {
    return std::ranges::any_of(crowd_.plan->children, [&](const Element& each) { return &each == &timer; });
}

std::optional<Pace> Timers::constant_pace(const Element& timer, double visits) {
    const double period_s = 1 / rate_of(timer, 60, values_);
    const Mode mode = mode_of(timer, values_);
    // In the first three modes each thread keeps its own time, so its first sample is never held back.
    const bool is_first = !met_.contains(&timer);
    met_ << &timer;
    if ((mode == Mode::AllThreads || mode == Mode::GroupThreads) && is_first && visits <= 1 &&
        crowd_.threads.loops == 1 && crowd_.threads.count() > 1) {
        return std::nullopt;
    }
    const QString own_clock = clock_of(timer) + ", " + clock_of(*crowd_.group);
    switch (mode) {
    case Mode::ThisThread:
        return Pace{period_s, false, clock_of(timer)};
    case Mode::AllThreads:
        return is_for_all_groups(timer)
                   ? Pace{period_s, true, clock_of(timer)}
                   : Pace{period_s * crowd_.all_threads / crowd_.threads.running.peak(), true, own_clock};
    case Mode::GroupThreads:
        return Pace{period_s, true, own_clock};
    case Mode::AllShared:
        return Pace{period_s, true, "all threads"};
    case Mode::GroupShared:
        break;
    }
    return Pace{period_s, true, clock_of(*crowd_.group)};
}

std::optional<Pace> Timers::shaping_pace(const Element& timer, double visits) {
    const double threads = crowd_.threads.running.peak();
    if (!shaping_) {
        const double share = is_for_all_groups(timer) ? threads / crowd_.all_threads : 1;
        std::vector<Point> points{{0, 0}};
        QSet<double> levels;
        for (const auto& row : rows_of(timer, "load_profile", 3, values_)) {
            const double from_s = points.back().time_s;
            points.insert(points.end(), {{from_s, share * row[0]}, {from_s + row[2], share * row[1]}});
            levels << row[0] << row[1];
        }
        shaping_ = {.timer = &timer,
                    .rate = Profile(points),
                    .clock = clock_of(timer) + ", " + clock_of(*crowd_.group)};
        if (levels.size() > 1) {
            shaping_->user_period_s = threads / shaping_->rate.peak();
        }
    }
    if (shaping_->timer != &timer) {
        values_.report().unsupported(
            timer, QObject::tr("A group follows one Throughput Shaping Timer, so this one is left out."));
        return std::nullopt;
    }
    shaping_->samples += visits;
    if (shaping_->rate.peak() <= 0) {
        return std::nullopt;
    }
    return Pace{shaping_->user_period_s.value_or(1 / shaping_->rate.peak()), !shaping_->user_period_s,
                shaping_->clock};
}

std::optional<Pace> Timers::pace_of(const Element& timer, double visits) {
    if (timer.type == "ConstantThroughputTimer") {
        return constant_pace(timer, visits);
    }
    if (timer.type == "VariableThroughputTimer") {
        return shaping_pace(timer, visits);
    }
    values_.report().note(timer,
                          QObject::tr("Its samples are spaced evenly, and not at random or in batches."));
    return Pace{1 / rate_of(timer, values_.load_figure(timer, timer["throughputPeriod"].text), values_), true,
                clock_of(timer) + ", " + clock_of(*crowd_.group)};
}

void Timers::add_waits(const Elements& elements, double visits, std::vector<Node>& steps) {
    Delay delay(values_, steps);
    for (const Element* timer : elements) {
        if (timer->role == Role::Timer) {
            delay.add_timer(*timer);
        } else if (auto pace = timer->role == Role::Pacer ? pace_of(*timer, visits) : std::nullopt) {
            if (pace->period_s > limits::think_s) {
                values_.report().unsupported(
                    *timer, QObject::tr("Its samples come an hour apart, which is the longest pace."));
            }
            pace->period_s = std::clamp(pace->period_s, 1e-6, limits::think_s);
            steps.push_back({*pace});
            has_paces_ = true;
        }
    }
    delay.finish();
}

void Timers::add_pause(const Element& element, const QString& raw, std::vector<Node>& steps) {
    Delay delay(values_, steps);
    delay.add(element, raw);
    delay.finish();
}

} // namespace kneepoint::jmx
