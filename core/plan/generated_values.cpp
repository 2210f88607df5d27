#include "core/plan/generated_values.h"

#include "core/base/reuse.h"

#include <QDateTime>
#include <QHash>
#include <QLocale>
#include <QRegularExpression>

#include <charconv>

namespace kneepoint {
namespace {

const QString small_letters = "abcdefghijklmnopqrstuvwxyz";
const QString decimal_digits = "0123456789";

/// In a pattern, # is a digit, and each of %F, %L, %S, %C and %W is a word from a list.
void append_made_up(QString& text, const QString& pattern, Random& random) {
    static const QHash<QChar, QStringList> words{
        {'F',
         QString(
             "Ada Amir Ana Ben Carla Chen Dana David Elif Emma Farid Grace Hana Ivan Jonas Julia Kenji Lena "
             "Liam Lucia Maya Noah Nora Omar Paul Priya Rosa Sam Sofia Tariq Vera Yuki")
             .split(' ')},
        {'L',
         QString("Adams Ali Berg Brown Costa Diaz Evans Fischer Garcia Gupta Hansen Ito Jones Khan Kim Lee "
                 "Lopez Martin Meyer Moreau Nguyen Novak Okafor Patel Rossi Sato Silva Smith Taylor Wang")
             .split(' ')},
        {'S', QString("Birch Bridge Castle Church Garden Harbour High Hill Lake Maple Market Mill Oak Park "
                      "River Station")
                  .split(' ')},
        {'C', QString("Austin Berlin Bogota Cairo Delhi Dublin Lagos Lima Lisbon Lyon Milan Osaka Oslo Perth "
                      "Seoul Toronto")
                  .split(' ')},
        {'W',
         QString(
             "apple basket blue bright chair cloud coffee field garden green house lamp letter light map "
             "morning music north orange paper plain quick river road round small stone table train water "
             "window winter")
             .split(' ')}};
    const qsizetype start = text.size();
    for (qsizetype i = 0; i < pattern.size(); ++i) {
        if (pattern[i] == '%') {
            const QStringList& list = *words.find(pattern[++i]);
            text += QStringView(list[static_cast<qsizetype>(random.below(list.size()))]);
        } else {
            text += pattern[i] == '#' ? decimal_digits[static_cast<qsizetype>(random.below(10))] : pattern[i];
        }
    }
    if (pattern.contains('@')) {
        std::transform(text.begin() + start, text.end(), text.begin() + start,
                       [](QChar each) { return each.toLower(); });
    }
}

/// Of version 4. `QUuid` would make a system call for each.
void append_uuid(QString& text) {
    static thread_local QRandomGenerator64 random = QRandomGenerator64::securelySeeded();
    constexpr std::string_view form = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    std::array<char, form.size()> digits{};
    std::array<quint64, 2> bits{random(), random()};
    for (std::size_t i = 0; i < form.size(); ++i) {
        quint64& half = bits.at(2 * i / form.size());
        digits.at(i) = form[i] == 'x'   ? "0123456789abcdef"[half % 16]
                       : form[i] == 'y' ? "89ab"[half % 4]
                                        : form[i];
        half >>= form[i] == 'x' || form[i] == 'y' ? 4 : 0;
    }
    text += QLatin1String(digits.data(), digits.size());
}

QString time_as(qint64 ms, const QString& format) {
    static const QHash<QString, QString> named{{"", "yyyy-MM-ddTHH:mm:ssZ"},
                                               {"date", "yyyy-MM-dd"},
                                               {"time", "HH:mm:ss"},
                                               {"http", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"}};
    return QLocale::c().toString(QDateTime::fromMSecsSinceEpoch(ms, Qt::UTC), named.value(format, format));
}

} // namespace

void append_number(QString& text, qint64 number) {
    std::array<char, 24> digits{};
    text += QLatin1String(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

qint64 Counters::next(const QString& name) {
    static thread_local Memo<std::pair<std::uint64_t, QString>, std::atomic<qint64>*> known;
    std::atomic<qint64>& taken = *known.get(std::pair(id_, name), [&] {
        const std::scoped_lock lock(mutex_);
        return &taken_[name];
    });
    return taken++ * machine_.stride + machine_.offset + 1;
}

std::optional<Generator> Generator::parse_random(const QString& what) {
    static const QRegularExpression number(R"(^(-?\d{1,18})\s*-\s*(-?\d{1,18})$)");
    static const QRegularExpression text(
        R"(^(text|letters|digits|hex|words)(?:\s*:\s*(\d{1,6})(?:\s*-\s*(\d{1,6}))?)?$)");
    static const QHash<QString, QString> alphabets{
        {"text", small_letters + small_letters.toUpper() + decimal_digits},
        {"letters", small_letters},
        {"digits", decimal_digits},
        {"hex", decimal_digits + "abcdef"}};
    // The domain and the telephone numbers are reserved for examples, so a server that writes to them reaches
    // nobody.
    static const QHash<QString, QString> patterns{{"first_name", "%F"},
                                                  {"last_name", "%L"},
                                                  {"name", "%F %L"},
                                                  {"email", "%F.%L#########@example.com"},
                                                  {"phone", "+120255501##"},
                                                  {"street", "1## %S Street"},
                                                  {"city", "%C"},
                                                  {"postcode", "1####"},
                                                  {"address", "1## %S Street, 1#### %C"},
                                                  {"word", "%W"},
                                                  {"sentence", "The %W %W is by the %W %W."}};
    if (const auto range = number.match(what); range.hasMatch()) {
        const auto [from, to] = std::minmax({range.captured(1).toLongLong(), range.captured(2).toLongLong()});
        return Generator(Kind::Number, {}, from, to);
    }
    if (const auto parts = text.match(what); parts.hasMatch()) {
        const qint64 length = parts.hasCaptured(2) ? parts.captured(2).toLongLong() : 12;
        const auto [from, to] =
            std::minmax({length, parts.hasCaptured(3) ? parts.captured(3).toLongLong() : length});
        return Generator(parts.captured(1) == "words" ? Kind::Words : Kind::Text,
                         alphabets[parts.captured(1)], from, to);
    }
    return patterns.contains(what) ? std::optional(Generator(Kind::Pattern, patterns[what])) : std::nullopt;
}

std::optional<Generator> Generator::parse_time(const QString& text) {
    static const QRegularExpression form(R"(^now\s*(?:([-+])\s*(\d{1,9})\s*(ms|s|m|h|d))?\s*(?::\s*(.+))?$)");
    static const QHash<QString, qint64> unit_ms{
        {"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}};
    const auto parts = form.match(text);
    const qint64 shift_ms = (parts.captured(1) + parts.captured(2)).toLongLong() * unit_ms[parts.captured(3)];
    return parts.hasMatch() ? std::optional(Generator(Kind::Time, parts.captured(4), shift_ms))
                            : std::nullopt;
}

std::optional<Generator> Generator::parse(const QString& text) {
    static const QHash<QString, Kind> plain{
        {"uuid", Kind::Uuid}, {"vu", Kind::VuNumber}, {"user_number", Kind::UserNumber}};
    const QString word = text.section(':', 0, 0).trimmed();
    const QString rest = text.section(':', 1).trimmed();
    if (plain.contains(text)) {
        return Generator(plain[text]);
    }
    if (word == "counter") {
        return Generator(Kind::Counter, rest);
    }
    if (word == "random") {
        return word == text ? Generator(Kind::Number, {}, 0, INT32_MAX) : parse_random(rest);
    }
    return parse_time(text);
}

std::optional<qint64> Generator::number(const GeneratorInputs& inputs) const {
    switch (kind_) {
    case Kind::VuNumber:
        return inputs.vu_number;
    case Kind::UserNumber:
        return inputs.user_number;
    case Kind::Counter:
        return inputs.counters != nullptr ? inputs.counters->next(text_) : 0;
    case Kind::Number:
        return in_range(*inputs.random);
    default:
        return kind_ == Kind::Time && (text_ == u"unix" || text_ == u"ms")
                   ? std::optional((QDateTime::currentMSecsSinceEpoch() + from_) /
                                   (text_ == u"ms" ? 1 : 1000))
                   : std::nullopt;
    }
}

void Generator::append_to(QString& text, const GeneratorInputs& inputs) const {
    if (const auto whole = number(inputs)) {
        append_number(text, *whole);
    } else if (kind_ == Kind::Uuid) {
        append_uuid(text);
    } else if (kind_ == Kind::Pattern) {
        append_made_up(text, text_, *inputs.random);
    } else if (kind_ == Kind::Words) {
        for (qint64 left = in_range(*inputs.random); left > 0; --left) {
            append_made_up(text, left > 1 ? QStringLiteral("%W ") : QStringLiteral("%W"), *inputs.random);
        }
    } else if (kind_ == Kind::Time) {
        static thread_local Memo<std::pair<qint64, QString>, QString> known;
        const qint64 ms = QDateTime::currentMSecsSinceEpoch() + from_;
        text += QStringView(known.get(std::pair(text_.contains('z') ? ms : ms / 1000, text_),
                                      [&] { return time_as(ms, text_); }));
    } else {
        for (qint64 left = in_range(*inputs.random); left > 0; --left) {
            text += text_[static_cast<qsizetype>(inputs.random->below(text_.size()))];
        }
    }
}

Value Generator::generate(const GeneratorInputs& inputs) const {
    if (const auto whole = number(inputs)) {
        return *whole;
    }
    QString text;
    append_to(text, inputs);
    return text;
}

} // namespace kneepoint
