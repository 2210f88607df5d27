#include "ui/charts/tickers.h"

#include "core/base/format.h"

#include <qcustomplot.h>

namespace kneepoint {
namespace {

/// Keeps at least two ticks however low the chart is: one alone gives no scale.
double with_two_ticks(double step, const QCPRange& range) {
    return step < range.size() ? step : round_step(range.size() / 2.5);
}

/// In the unit that suits `top_ms`.
QString latency_label(double ms, double top_ms) {
    return ms == 0          ? "0"
           : top_ms >= 1000 ? QObject::tr("%1 s").arg(format_number(ms / 1000))
                            : QObject::tr("%1 ms").arg(format_number(ms));
}

class TimeTicker final : public QCPAxisTickerTime {
    double getTickStep(const QCPRange& range) override {
        const double wanted = range.size() / mTickCount;
        step_s_ = range.upper <= 300 ? round_step(wanted) : QCPAxisTickerTime::getTickStep(range);
        return step_s_;
    }

    QString getTickLabel(double tick, const QLocale& locale, QChar /*format*/, int /*precision*/) override {
        return std::fmod(step_s_, 60) == 0 ? format_duration(tick)
                                           : QObject::tr("%1 s").arg(locale.toString(tick, 'g', 8));
    }

    double step_s_ = 1;
};

class UnitTicker final : public QCPAxisTicker {
public:
    explicit UnitTicker(QString unit) : unit_(std::move(unit)) {}

private:
    double getTickStep(const QCPRange& range) override {
        return std::max(range.size() > 2 ? 1.0 : 0.0,
                        round_step((unit_.size() > 2 ? 1.5 : 1) * range.size() / mTickCount));
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return axis_number(tick) + (tick == 0 ? QString() : ' ' + unit_);
    }

    QString unit_;
};

class LogLatencyTicker final : public QCPAxisTickerLog {
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return latency_label(tick, tick);
    }
};

class LatencyTicker final : public QCPAxisTicker {
    double getTickStep(const QCPRange& range) override {
        top_ms_ = std::max(range.upper, -range.lower);
        return with_two_ticks(round_step(range.size() / mTickCount), range);
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return latency_label(tick, top_ms_);
    }

    double top_ms_ = 0;
};

class ValueTicker final : public QCPAxisTicker {
public:
    explicit ValueTicker(bool shares) : shares_(shares) {}

private:
    double getTickStep(const QCPRange& range) override {
        return with_two_ticks(shares_ ? 0.5 : round_step(range.size() / mTickCount), range);
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return shares_ ? format_count(std::llround(tick * 100)) + '%' : axis_number(tick);
    }

    bool shares_;
};

} // namespace

QString axis_number(double value) {
    const double size = std::abs(value);
    return size >= 1e6   ? format_number(value / 1e6) + 'M'
           : size >= 1e4 ? format_number(value / 1e3) + 'k'
                         : format_number(value);
}

QSharedPointer<QCPAxisTicker> make_time_ticker() {
    return QSharedPointer<TimeTicker>::create();
}

QSharedPointer<QCPAxisTicker> make_unit_ticker(const QString& unit) {
    return unit == QObject::tr("ms") ? make_latency_ticker(false) : QSharedPointer<UnitTicker>::create(unit);
}

QSharedPointer<QCPAxisTicker> make_value_ticker() {
    return QSharedPointer<ValueTicker>::create(false);
}

QSharedPointer<QCPAxisTicker> make_latency_ticker(bool is_logarithmic) {
    if (is_logarithmic) {
        return QSharedPointer<LogLatencyTicker>::create();
    }
    return QSharedPointer<LatencyTicker>::create();
}

QSharedPointer<QCPAxisTicker> make_share_ticker() {
    return QSharedPointer<ValueTicker>::create(true);
}

} // namespace kneepoint
