#include "core/import/access_log/log_plan.h"

#include "core/base/format.h"
#include "core/import/access_log/log_file.h"
#include "core/import/access_log/log_line.h"
#include "core/import/access_log/traffic_shape.h"
#include "core/import/base_url.h"

#include <QDateTime>
#include <QObject>

#include <numeric>

namespace kneepoint::access_log {
namespace {

/// A page that sends a visitor with no login elsewhere must not pass for the one that was logged.
std::vector<int> expected_statuses(const UrlGroup& group) {
    std::set<int> expected;
    for (const int status : group.statuses) {
        if (status >= 200 && status < 500 && status != 429 && status != 499 && status != 408) {
            // The replay has no cache, and asks for no range.
            expected.insert(status == 304 || status == 206 ? 200 : status);
        }
    }
    return {expected.begin(), expected.end()};
}

class LogPlanBuilder {
public:
    LogPlanBuilder(const LogSummary& summary, const ImportOptions& options)
        : summary_(summary), options_(options) {}

    ImportedPlan build() {
        imported_.unsupported = summary_.unsupported;
        std::vector<std::size_t> order(summary_.groups.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::size_t index) {
            return std::pair(!summary_.groups[index].reason.isEmpty(), -summary_.groups[index].count);
        });
        std::vector<bool> chosen(order.size());
        for (const std::size_t index : order) {
            chosen[index] =
                summary_.groups[index].count > 0 && add(summary_.groups[index], static_cast<int>(index));
        }
        list_left_out(summary_.other_methods,
                      QObject::tr("methods other than GET and HEAD, whose bodies no log has"));
        list_left_out(summary_.malformed, QObject::tr("requests that were not proper HTTP"));
        if (imported_.items.empty()) {
            imported_.refusal =
                QObject::tr("The log has no GET or HEAD request, and only those can be replayed.");
        }
        if (has_usable_choice(imported_)) {
            imported_.plan.scenarios = std::move(scenarios_);
            add_load(Traffic(summary_, chosen));
        }
        for (const auto& [name, value] : options_.values) {
            set_variable(imported_.plan.variables, name, value);
        }
        if (!options_.base.isEmpty()) {
            set_variable(imported_.plan.variables, base_variable, options_.base);
        } else if (Value(imported_.plan.variables)[base_variable].is_null()) {
            imported_.missing << base_variable;
        }
        return std::move(imported_);
    }

private:
    QString share_of(std::int64_t count) const {
        return format_percent(static_cast<double>(count) / static_cast<double>(summary_.requests));
    }

    void list_left_out(std::int64_t count, const QString& what) {
        if (count > 0) {
            imported_.unsupported << QObject::tr("%1 of the requests (%2): %3.")
                                         .arg(share_of(count), format_count(count), what);
        }
    }

    bool add(const UrlGroup& group, int key) {
        if (!offer({key, group.name, format_count(group.count) + " · " + share_of(group.count),
                    group.reason.isEmpty()},
                   options_, imported_)) {
            list_left_out(group.count, group.reason.isEmpty() ? group.name : group.reason);
            return false;
        }
        Request request{.method = group.method, .url = reference_to(base_variable)};
        request.expect.status = expected_statuses(group);
        if (group.only_target) {
            request.url += as_literal(QString::fromLatin1(*group.only_target));
        } else {
            const QString number = QString::number(imported_.files.size() + 1);
            request.url += reference_to("raw:url_" + number);
            add_data_file({".urls/" + number + ".csv", "url_" + number.toLatin1() + '\n' + group.rows},
                          DataSource::Order::Random, imported_);
            imported_.plan.data.back().separator = ',';
            left_unsampled_ += group.count - group.row_count;
        }
        scenarios_.push_back(
            {Scenario{Weight{static_cast<double>(std::min<std::int64_t>(group.count, 1'000'000'000))}},
             group.name,
             {{request, group.name}}});
        replayed_ += group.count;
        return true;
    }

    void add_load(const Traffic& traffic) {
        constexpr double longest_whole_s = 3600;
        constexpr double shortened_s = 600;
        const auto length_s = static_cast<double>(traffic.length_s());
        const double seconds = options_.seconds.value_or(length_s > longest_whole_s ? shortened_s : length_s);
        const auto [peak_s, peak] = traffic.busiest();
        const QDateTime when = QDateTime::fromSecsSinceEpoch(peak_s, Qt::OffsetFromUTC, summary_.offset_s);
        Plan& plan = imported_.plan;
        // Means over several seconds would be smoother than any real traffic.
        plan.load = RateLoad{traffic.profile(seconds, options_.scale),
                             {seconds < length_s ? Spacing::Poisson : Spacing::Even}};
        // The verdict must not vouch for the requests that were left out.
        const bool is_whole = 50 * (summary_.requests - replayed_) < summary_.requests;
        const QString day = QLocale::c().toString(when, "d MMM yyyy");
        plan.peak = {is_whole
                         ? QObject::tr("the peak of %1").arg(day)
                         : QObject::tr("the replayed %1 of the peak of %2").arg(share_of(replayed_), day),
                     static_cast<double>(peak)};
        plan.expected_rate = plan.peak.rate;
        imported_.has_load = true;

        QStringList& notes = imported_.notes;
        notes << QObject::tr("The plan stands for %1 of the log's %2 requests, over %3. %4 are left out.")
                     .arg(format_count(replayed_), format_count(summary_.requests), format_duration(length_s),
                          share_of(summary_.requests - replayed_))
              << QObject::tr("Their busiest second had %1, at %2. That is the expected load.")
                     .arg(format_count(peak), when.toString(Qt::ISODate));
        if (seconds < length_s) {
            notes << QObject::tr("The profile plays that time in %1, with the mean rate of each stretch. Its "
                                 "peaks are lower "
                                 "and shorter than the real ones.")
                         .arg(format_duration(seconds));
        }
        if (left_unsampled_ > 0) {
            notes << QObject::tr("The data files hold a fair sample of %1 of those URLs. A run of more "
                                 "requests repeats more "
                                 "than the real traffic did, which helps a cache.")
                         .arg(format_count(replayed_ - left_unsampled_));
        }
        if (traffic.strays() > 0) {
            notes << QObject::tr(
                         "Not in the profile, since their times lie far from all others: %1 requests.")
                         .arg(format_count(traffic.strays()));
        }
    }

    const LogSummary& summary_;
    const ImportOptions& options_;
    ImportedPlan imported_{.kind = ImportedPlan::Kind::AccessLog};
    std::vector<Node> scenarios_;
    std::int64_t replayed_ = 0;
    std::int64_t left_unsampled_ = 0;
};

} // namespace

bool is_access_log(const QString& path) {
    constexpr int most_lines = 50;
    LineParser parser;
    int lines = 0;
    int requests = 0;
    bool is_document = false;
    const auto read = read_lines(path, [&](std::string_view text) {
        const auto line = parser.parse(text);
        requests += line && !line->target.empty() ? 1 : 0;
        // A small HAR file or collection on one line has the members of a request too.
        is_document = lines++ == 0 && (text == "{" || text.starts_with('<') ||
                                       text.find("\"entries\"") != std::string_view::npos ||
                                       text.find("\"paths\"") != std::string_view::npos ||
                                       text.find("\"item\"") != std::string_view::npos);
        return lines < most_lines && !is_document;
    });
    return read && requests > 0 && !is_document;
}

Result<ImportSource> open_log(const QStringList& paths, const QStringList& hosts, const StopFlag& stop) {
    return summarise(paths, hosts, stop).map([](LogSummary read) -> ImportSource {
        return [summary = std::make_shared<const LogSummary>(std::move(read))](
                   const ImportOptions& options) -> Result<ImportedPlan> {
            return LogPlanBuilder(*summary, options).build();
        };
    });
}

} // namespace kneepoint::access_log
