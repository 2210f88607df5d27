#pragma once

#include <QLocale>
#include <QString>

#include <cstdint>
#include <optional>

namespace kneepoint {

// Numbers for people, in their locale. Files use `plain_number`.

/// The user's locale, unless a `FixedLocale` exists on this thread.
QLocale number_locale();

/// While one exists, this thread formats numbers the same on every machine, for sentences that go into a
/// file.
class FixedLocale {
public:
    FixedLocale();
    ~FixedLocale();
    Q_DISABLE_COPY_MOVE(FixedLocale)

    static QLocale locale() { return {QLocale::English, QLocale::UnitedStates}; }
    /// Converts such a sentence's numbers to the user's locale. It must contain no name or address with
    /// digits.
    static QString localised(const QString& sentence);
};

QString format_count(std::int64_t count);
/// At least three significant digits, and no trailing zeros: 0.25, 12.5, 399, 12,480.
QString format_number(double value);
/// The same, with a plus sign where it is above zero.
QString format_signed(double value);
/// A fraction as a percentage. It never rounds a few to 0% or most to 100%.
QString format_percent(double fraction);
/// Rounded down to hundredths, so that a little less than once never reads as 1.
QString format_multiple(double times);
/// "512 bytes", "1.05 MB", with a thousand bytes to the kB.
QString format_bytes(double bytes);
QString format_latency(double milliseconds);
/// "45 s", "2 min 30 s", "3 h 5 min".
QString format_duration(double seconds);

/// The smallest 1, 2 or 5 times a power of ten that is at least `value`.
double round_step(double value);

/// A decimal point, no grouping and no exponent, with at most `decimals` decimals.
QString plain_number(double value, int decimals = 6);

} // namespace kneepoint
