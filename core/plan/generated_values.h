#pragma once

#include "core/base/random.h"
#include "core/base/value.h"
#include "core/plan/schedule.h"

#include <QRandomGenerator>

#include <atomic>
#include <map>
#include <mutex>

namespace kneepoint {

void append_number(QString& text, qint64 number);

/// Named counters from 1, for all threads of one machine. No two machines give the same number.
class Counters {
public:
    explicit Counters(Share machine) : machine_(machine) {}

    qint64 next(const QString& name);

private:
    Share machine_;
    std::mutex mutex_;
    std::map<QString, std::atomic<qint64>> taken_;
    /// Tells these counters from earlier ones at the same address.
    std::uint64_t id_ = QRandomGenerator::global()->generate64();
};

/// What a VU's generated values are made from.
struct GeneratorInputs {
    /// Both from 1.
    std::int64_t vu_number = 0;
    std::int64_t user_number = 0;
    Random* random = nullptr;
    /// Without counters, each gives 0.
    Counters* counters = nullptr;
};

/// A value that needs no definition in the plan, such as `uuid`, `now+1d:date` or `random:email`.
class Generator {
public:
    static std::optional<Generator> parse(const QString& text);

    Value generate(const GeneratorInputs& inputs) const;
    /// The same as text.
    void append_to(QString& text, const GeneratorInputs& inputs) const;

private:
    enum class Kind { Uuid, VuNumber, UserNumber, Counter, Number, Text, Words, Pattern, Time };

    Generator(Kind kind, QString text = {}, qint64 from = 0, qint64 to = 0)
        : kind_(kind), text_(std::move(text)), from_(from), to_(to) {}

    static std::optional<Generator> parse_random(const QString& what);
    static std::optional<Generator> parse_time(const QString& text);

    /// Nothing for a generator of text.
    std::optional<qint64> number(const GeneratorInputs& inputs) const;
    qint64 in_range(Random& random) const { return std::uniform_int_distribution(from_, to_)(random); }

    Kind kind_;
    /// A counter's name, an alphabet, a made-up text's pattern, or a time's format.
    QString text_;
    /// The range of a number or of a text's length, with both ends. A time's shift in milliseconds is
    /// `from_`.
    qint64 from_;
    qint64 to_;
};

} // namespace kneepoint
