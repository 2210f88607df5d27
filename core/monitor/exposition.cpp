#include "core/monitor/exposition.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace kneepoint {
namespace {

constexpr std::string_view blanks = " \t\r";

std::string_view take_word(std::string_view& text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text.remove_prefix(word.size());
    return word;
}

/// The length of a sample's name with its labels. A label's value may hold any character.
std::size_t key_length(std::string_view line) {
    std::size_t end = std::min(line.size(), line.find_first_of("{ \t"));
    const std::size_t brace = line.find_first_not_of(blanks, end);
    if (brace == std::string_view::npos || line[brace] != '{') {
        return end;
    }
    bool is_quoted = false;
    for (end = brace; end < line.size() && (is_quoted || line[end] != '}'); ++end) {
        is_quoted = is_quoted != (line[end] == '"');
        end += is_quoted && line[end] == '\\' ? 1 : 0;
    }
    return std::min(line.size(), end + 1);
}

/// Removes and returns a name, or a text in quotes without its escapes.
QString take_text(std::string_view& text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t,")));
    if (!text.starts_with('"')) {
        const std::string_view name = text.substr(0, text.find_first_of(" \t,={}"));
        text.remove_prefix(name.size());
        return QString::fromUtf8(name);
    }
    QByteArray bytes;
    std::size_t place = 1;
    for (; place < text.size() && text[place] != '"'; ++place) {
        const bool is_escaped = text[place] == '\\' && place + 1 < text.size();
        place += is_escaped ? 1 : 0;
        bytes += is_escaped && text[place] == 'n' ? '\n' : text[place];
    }
    text.remove_prefix(std::min(text.size(), place + 1));
    return QString::fromUtf8(bytes);
}

bool take_sign(std::string_view& text, char sign) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    const bool is_next = text.starts_with(sign);
    text.remove_prefix(is_next ? 1 : 0);
    return is_next;
}

class ExpositionReader {
public:
    ExpositionReader(bool is_open_metrics, double clock_offset_s, MetricLedger& ledger)
        : unit_of_time_s_(is_open_metrics ? 1 : 0.001), clock_offset_s_(clock_offset_s), ledger_(ledger) {}

    void read_line(std::string_view line) {
        if (take_sign(line, '#')) {
            if (take_word(line) == "TYPE") {
                typed_family_ = take_word(line);
                type_ = take_word(line);
            }
            return;
        }
        const std::string_view key = line.substr(0, key_length(line));
        line.remove_prefix(key.size());
        const auto value = metric_value(take_word(line));
        // An exemplar starts with #, which is no time.
        const std::string_view after = take_word(line);
        const auto stamp = metric_value(after);
        if (!value || !(stamp || after.empty() || after.starts_with('#'))) {
            return;
        }
        const auto metric = number_of(key);
        const double time_s = stamp.value_or(NAN) * unit_of_time_s_ + clock_offset_s_;
        if (metric) {
            ledger_.put(*metric, *value,
                        std::abs(time_s) < farthest_time_s ? std::optional(time_s) : std::nullopt);
        }
    }

private:
    std::optional<int> number_of(std::string_view key) {
        const QByteArray bytes = QByteArray::fromRawData(key.data(), std::ssize(key));
        if (const auto known = ledger_.find(bytes)) {
            return known;
        }
        MetricName name{take_text(key)};
        if (!name.name.isEmpty() && !ledger_.admits(name.name)) {
            return std::nullopt;
        }
        for (bool has_more = take_sign(key, '{'); has_more;) {
            const QString word = take_text(key);
            has_more = !word.isEmpty();
            if (has_more && take_sign(key, '=')) {
                name.labels[word] = take_text(key);
            } else if (has_more) {
                // Newer servers put a name that needs quotes among the labels.
                name.name = word;
            }
        }
        name.is_counter = is_counter(name.name);
        return name.name.isEmpty() ? std::nullopt : ledger_.number_of(name, bytes);
    }

    bool is_counter(const QString& name) const {
        const QString family = QString::fromUtf8(typed_family_).remove('"');
        if (name != family) {
            return is_named_as_counter(name);
        }
        // PHP-FPM calls its high-water marks counters.
        return type_ == "counter"
                   ? !name.startsWith("phpfpm_max_") || name.endsWith("reached")
                   : type_ == "untyped" && (name.endsWith("_total") || is_kernel_counter(name));
    }

    /// node_exporter passes these on with no type.
    static bool is_kernel_counter(const QString& name) {
        return name.startsWith("node_vmstat_") ||
               (name.startsWith("node_netstat_") && !name.endsWith("CurrEstab"));
    }

    double unit_of_time_s_;
    double clock_offset_s_;
    MetricLedger& ledger_;
    std::string_view typed_family_;
    std::string_view type_;
};

} // namespace

void read_exposition(const QByteArray& text, bool is_open_metrics, double clock_offset_s,
                     MetricLedger& ledger) {
    ExpositionReader reader(is_open_metrics, clock_offset_s, ledger);
    for (std::string_view rest(text.constData(), text.size()); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        reader.read_line(line);
    }
}

std::optional<double> metric_value(QByteArrayView text) {
    bool is_number = false;
    const double value = text.toDouble(&is_number);
    return is_number                                           ? std::optional(value)
           : text == "NaN" || text == "+Inf" || text == "-Inf" ? std::optional<double>(NAN)
                                                               : std::nullopt;
}

bool is_named_as_counter(const QString& name) {
    return name.endsWith("_total") || name.endsWith("_sum") || name.endsWith("_count");
}

} // namespace kneepoint
