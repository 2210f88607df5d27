#include "core/import/access_log/log_summary.h"

#include "core/base/format.h"
#include "core/base/utf8.h"
#include "core/import/access_log/log_file.h"
#include "core/import/access_log/set_aside.h"
#include "core/import/access_log/url_templates.h"
#include "core/import/import_limits.h"
#include "core/import/imported_plan.h"

#include <QObject>

#include <random>

namespace kneepoint::access_log {
namespace {

constexpr std::size_t longest_target = 8 << 10;

bool is_replayable(const Line& line) {
    return !line.target.empty() && line.target.size() <= longest_target &&
           (line.method == "GET" || line.method == "HEAD");
}

/// The first pass: a fair sample of the URLs, and the hosts.
class Survey {
public:
    void add(const Line& line) {
        constexpr std::size_t sample_size = 50'000;
        constexpr std::size_t most_hosts = 1000;
        if (!is_replayable(line)) {
            return;
        }
        if (!line.host.empty() && line.status < 400) {
            if (const std::string host = SetAside::plain_host(line.host);
                hosts.size() < most_hosts || hosts.contains(host)) {
                ++hosts[host];
            }
        }
        bytes += static_cast<double>(line.target.size() + 1);
        if (const std::size_t place = sample.size() < sample_size ? sample.size() : random_() % (count_ + 1);
            place < sample_size) {
            const std::string_view path = line.target.substr(0, line.target.find('?')).substr(0, 300);
            sample.resize(std::max(sample.size(), place + 1));
            sample[place] = {{std::string(line.method), std::string(path)},
                             SetAside::plain_host(line.host.substr(0, 300)),
                             set_aside_.reason_for(line).has_value()};
        }
        ++count_;
    }

    struct Sampled {
        UrlTemplates::Example example;
        std::string host;
        bool is_set_aside = false;
    };

    std::vector<Sampled> sample;
    std::map<std::string, std::int64_t> hosts;
    /// Of all targets.
    double bytes = 0;

private:
    std::uint64_t count_ = 0;
    std::mt19937_64 random_{1};
    SetAside set_aside_;
};

/// The second pass.
class Counter {
public:
    Counter(const UrlTemplates& templates, SetAside set_aside, double bytes, LogSummary& summary)
        : templates_(templates), set_aside_(std::move(set_aside)), summary_(summary),
          kept_share_(std::min(1.0, kept_bytes / bytes)) {
        for (const std::string& name : templates.names()) {
            summary.groups.push_back({text_from(name), text_from(name).section(' ', 0, 0)});
        }
        for (int reason = 0; reason < SetAside::Count; ++reason) {
            summary.groups.push_back({SetAside::name_of(SetAside::Reason(reason)), "GET",
                                      SetAside::explanation_of(SetAside::Reason(reason))});
        }
        last_tally_.resize(summary.groups.size());
    }

    void add(const Line& line) {
        ++summary_.requests;
        summary_.offset_s = line.offset_s;
        if (!is_replayable(line)) {
            ++(line.target.empty() || line.target.size() > longest_target ? summary_.malformed
                                                                          : summary_.other_methods);
            return;
        }
        const auto reason = set_aside_.reason_for(line);
        const std::size_t index =
            reason ? templates_.names().size() + *reason : templates_.find(line.method, line.target);
        UrlGroup& group = summary_.groups[index];
        group.statuses.insert(line.status);
        if (++group.count == 1) {
            group.only_target = QByteArrayView(line.target).toByteArray();
        } else if (group.only_target && view_of(*group.only_target) != line.target) {
            group.only_target.reset();
        }
        if (group.count == 1 || std::generate_canonical<double, 32>(random_) < kept_share_) {
            // A target that starts with two slashes would be read as another server's.
            group.rows += csv_line(
                {(line.target.starts_with("//") ? "/." : "") + QByteArrayView(line.target).toByteArray()});
            ++group.row_count;
        }
        tally(index, static_cast<std::uint32_t>(line.time_s));
    }

private:
    static constexpr double kept_bytes = 24 << 20;

    void tally(std::size_t group, std::uint32_t time_s) {
        Tally*& last = last_tally_[group].at(time_s % last_tally_[group].size());
        if (last == nullptr || last->time_s != time_s || last->count == UINT16_MAX) {
            last = &summary_.tallies.emplace_back(Tally{time_s, static_cast<std::uint16_t>(group)});
        }
        ++last->count;
    }

    const UrlTemplates& templates_;
    SetAside set_aside_;
    LogSummary& summary_;
    double kept_share_;
    /// For each group, those of the latest seconds, since lines come a little out of order.
    std::vector<std::array<Tally*, 64>> last_tally_;
    std::mt19937_64 random_{1};
};

/// Names the lines that are of no log's format in `unsupported`. `take` returns false to refuse the log as
/// too long.
Result<> read_requests(const QStringList& paths, const StopFlag& stop, QStringList& unsupported,
                       const std::function<bool(const Line&)>& take) {
    LineParser parser;
    QHash<std::size_t, QString> contents;
    for (const QString& path : paths) {
        std::size_t content = 0;
        std::int64_t lines = 0;
        std::int64_t junk = 0;
        bool fits = true;
        const auto is_whole = read_lines(path, [&](std::string_view text) {
            const auto line = parser.parse(text);
            ++lines;
            content = paths.size() > 1 ? qHashBits(text.data(), text.size(), content) : 0;
            junk += line ? 0 : 1;
            fits = !line || take(*line);
            return fits && !stop;
        });
        if (!is_whole) {
            return failure_of(is_whole);
        }
        if (!fits || stop) {
            return bad_input(stop ? QObject::tr("The import was stopped.")
                                  : QObject::tr("The log covers too long a time. Import a few days of it."));
        }
        if (lines > 0 && contents.contains(content)) {
            return bad_input(
                QObject::tr("%1 has the same lines as %2, which would double their load. Give only one.")
                    .arg(path, contents[content]));
        }
        contents[content] = path;
        if (junk > 0) {
            unsupported << QObject::tr("%1: %2 of its %3 lines are in no known format of an access log.")
                               .arg(path, format_count(junk), format_count(lines));
        }
        if (!*is_whole) {
            unsupported << QObject::tr("%1 is cut short. What it has is read.").arg(path);
        }
    }
    return {};
}

Result<SetAside> for_hosts(const QStringList& wanted, const Survey& survey) {
    SetAside set_aside;
    for (const QString& host : wanted) {
        if (!survey.hosts.contains(*set_aside.hosts.insert(SetAside::plain_host(host.toStdString())).first)) {
            return bad_input(
                QObject::tr("The log names no request to %1 that succeeded.").arg(host.left(100)));
        }
    }
    if (wanted.isEmpty() && !survey.hosts.empty()) {
        set_aside.hosts.insert(
            std::ranges::max_element(survey.hosts, {}, [](const auto& each) { return each.second; })->first);
    }
    return set_aside;
}

} // namespace

Result<LogSummary> summarise(const QStringList& paths, const QStringList& hosts, const StopFlag& stop) {
    LogSummary summary;
    Survey survey;
    return read_requests(paths, stop, summary.unsupported,
                         [&](const Line& line) {
                             survey.add(line);
                             return true;
                         })
        .and_then([&] { return for_hosts(hosts, survey); })
        .and_then([&](const SetAside& set_aside) {
            std::vector<UrlTemplates::Example> examples;
            for (Survey::Sampled& each : survey.sample) {
                if (!each.is_set_aside && (each.host.empty() || set_aside.hosts.contains(each.host))) {
                    examples.push_back(std::move(each.example));
                }
            }
            const UrlTemplates templates(examples);
            Counter counter(templates, set_aside, survey.bytes, summary);
            summary.unsupported.clear();
            return read_requests(paths, stop, summary.unsupported, [&](const Line& line) {
                counter.add(line);
                return summary.tallies.size() <= import_limits::log_entries;
            });
        })
        .map([&] {
            std::ranges::sort(summary.tallies, {}, &Tally::time_s);
            return std::move(summary);
        });
}

} // namespace kneepoint::access_log
