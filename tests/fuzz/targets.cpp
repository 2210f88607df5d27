#include "tests/fuzz/targets.h"

#include "core/analysis/resources/resource_use.h"
#include "core/base/files.h"
#include "core/base/json_parser.h"
#include "core/base/json_path.h"
#include "core/base/server_timing.h"
#include "core/cluster/agent_account.h"
#include "core/cluster/messages.h"
#include "core/compare/jmh_reader.h"
#include "core/compare/number_table.h"
#include "core/import/curl/shell_words.h"
#include "core/import/jmx/jmx_tree.h"
#include "core/import/jtl/jtl_import.h"
#include "core/import/plan_import.h"
#include "core/markup/embedded_resources.h"
#include "core/markup/markup_query.h"
#include "core/metrics/collector.h"
#include "core/metrics/encoding.h"
#include "core/monitor/metric_pages.h"
#include "core/plan/data_table.h"
#include "core/plan/masking.h"
#include "core/plan/plan_file.h"
#include "core/plan/script_syntax.h"
#include "core/plan/secret_finder.h"
#include "core/plan/text_template.h"
#include "core/protocols/grpc/proto_files.h"
#include "core/protocols/grpc/schema.h"
#include "core/protocols/http/body_decoding.h"
#include "core/protocols/http/http1_parser.h"
#include "core/protocols/sse/chat_completion.h"
#include "core/protocols/websocket/frames.h"

#include <QJsonDocument>
#include <QTemporaryDir>
#include <QUrl>

namespace kneepoint::test::fuzz {
namespace {

QDir scratch_folder() {
    static const QTemporaryDir folder;
    if (!folder.isValid()) {
        qFatal("Cannot make a temporary folder: %s", qPrintable(folder.errorString()));
    }
    return folder.path();
}

/// `write_file` would wait for the disk each time.
QString scratch_file(const QByteArray& content, const QString& name = "input") {
    QFile file(scratch_folder().filePath(name));
    file.remove();
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size()) {
        qFatal("Cannot write %s.", qPrintable(file.fileName()));
    }
    return file.fileName();
}

/// For a reader that takes two texts: the first line, and the rest.
std::pair<QString, QString> two_texts(const QByteArray& input) {
    const QString text = QString::fromUtf8(input);
    return {text.section('\n', 0, 0), text.section('\n', 1)};
}

QString fault_in_saving(const Plan& plan) {
    const QByteArray saved = plan_to_json(plan, scratch_folder());
    const auto read = plan_from_json(QString::fromUtf8(saved), scratch_folder());
    if (!read) {
        return "The saved plan cannot be read: " + read.error().field + ": " + read.error().message;
    }
    const QByteArray again = plan_to_json(*read, scratch_folder());
    return again == saved ? QString() : QString("Saving changes the plan from " + saved + " to " + again);
}

QString url_template(const QByteArray& input) {
    const auto [text, value] = two_texts(input);
    const QProcessEnvironment environment;
    const auto compiled = TextTemplate::compile(
        text, Syntax::Url, {&environment, {{"base", "http://shop.test"}}, {{"value", 0}}, {"value"}});
    // A reference is checked as its request is filled in.
    if (!compiled || compiled->ends_in_reference()) {
        return {};
    }
    Random random;
    const auto url_with = [&](const QString& filling) {
        return QUrl(compiled->fill({{filling}, {1, 1, &random}}).value_or(""));
    };
    const QUrl usual = url_with("x");
    const QUrl filled = url_with(value);
    return !usual.host().isEmpty() && !filled.host().isEmpty() && usual.host() != filled.host()
               ? "A value changes the URL's host."
               : "";
}

QString plan_file(const QByteArray& input) {
    return plan_from_json(QString::fromUtf8(input), scratch_folder()).map(fault_in_saving).value_or("");
}

QString markup(const QByteArray& input) {
    const auto [selector, text] = two_texts(input);
    const Markup page = Markup::parse(text.toUtf8(), {});
    if (const auto query = MarkupQuery::from_css(selector)) {
        query->values_in(page);
    }
    const auto is_http = [](const QUrl& url) { return url.scheme() == "http" || url.scheme() == "https"; };
    return std::ranges::all_of(embedded_resources(page, QUrl("http://shop.test/a")), is_http)
               ? ""
               : "A resource has no HTTP URL.";
}

QString script_syntax(const QByteArray& input) {
    const QString source = QString::fromUtf8(input);
    names_in_script(source);
    static_cast<void>(check_expression(source));
    static const QRegularExpression marks(R"(__loop\.line=\d+,?)");
    return source.contains("__loop") || source.contains(QRegularExpression(R"([(;]\s*[\d,])")) ||
                   with_loop_lines(source).remove(marks) == source
               ? ""
               : "Marking the loops changes the rest.";
}

QString json_path(const QByteArray& input) {
    const auto [text, json] = two_texts(input);
    if (const auto path = JsonPath::parse(text)) {
        path->select(parse_json_value(json.toUtf8()).value_or(Value()));
    }
    return {};
}

/// What the parser makes of `input`, when it comes in pieces of this size.
QByteArray parsed_in_pieces(const QByteArray& input, qsizetype piece_size) {
    Http1Parser parser;
    Response response;
    parser.expect_response(false, &response);
    auto progress = Http1Parser::Progress::NeedsMore;
    for (qsizetype at = 0; at < input.size() && progress == Http1Parser::Progress::NeedsMore;
         at += piece_size) {
        progress = parser.feed(input.mid(at, piece_size).toStdString());
    }
    if (progress != Http1Parser::Progress::Complete) {
        return progress == Http1Parser::Progress::Malformed ? "malformed" : "unfinished";
    }
    return QByteArray::number(parser.status()) + decoded_body(response).value_or(response.body);
}

QString http1_response(const QByteArray& input) {
    return parsed_in_pieces(input, input.size()) == parsed_in_pieces(input, 1)
               ? ""
               : "The result depends on how the bytes were split.";
}

QString secrets(const QByteArray& input) {
    const QString text = QString::fromUtf8(input);
    shareable_response(text, {text.left(20)});
    qsizetype end = 0;
    for (const FoundSecret& secret : find_secrets(text)) {
        if (secret.from < end || secret.to <= secret.from || secret.to > text.size()) {
            return "A secret overlaps another, or lies outside the text.";
        }
        end = secret.to;
    }
    return {};
}

QString event_stream(const QByteArray& input) {
    const auto events_in = [&](qsizetype piece) {
        std::string seen;
        EventParser parser;
        ChatCompletion chat(true);
        for (qsizetype at = 0; at < input.size(); at += piece) {
            parser.feed(input.mid(at, piece).toStdString(), [&](const EventParser::Event& event) {
                seen.append(event.name)
                    .append(event.id)
                    .append(event.data)
                    .append(error_in(event) ? "!" : "\n");
                chat.take(event.data);
                return true;
            });
        }
        return seen + to_json(chat.whole()).toStdString();
    };
    return events_in(1) == events_in(input.size()) ? QString()
                                                   : "The events depend on where the bytes are split.";
}

QString websocket_frames(const QByteArray& input) {
    const auto messages_in = [&](qsizetype piece) {
        std::string seen;
        WebSocketFrames frames(WebSocketFrames::Role::Client, [&](std::string_view message, bool is_binary) {
            seen.append(message).append(is_binary ? "b" : "t");
        });
        for (qsizetype at = 0; at < input.size(); at += piece) {
            frames.feed(input.mid(at, piece).toStdString());
        }
        return seen;
    };
    return messages_in(1) == messages_in(input.size()) ? QString()
                                                       : "The messages depend on where the bytes are split.";
}

QString proto_file(const QByteArray& input) {
    const auto schema = read_descriptor_set({scratch_file(input, "input.proto")}).and_then(GrpcSchema::of);
    for (const QString& name : schema ? schema->methods() : QStringList()) {
        if (const auto method = schema->method(name);
            method && !parse_json_value(method->example().toUtf8())) {
            return "The example of " + name + " is not JSON.";
        }
    }
    return {};
}

QString shell_words(const QByteArray& input) {
    const auto split = split_shell_text(QString::fromUtf8(input));
    if (!split) {
        return {};
    }
    QString quoted;
    for (const ShellCommand& command : split->commands) {
        for (QString word : command.words) {
            quoted += " '" + word.replace('\'', R"('\'')") + '\'';
        }
        quoted += '\n';
    }
    const auto again = split_shell_text(quoted);
    return again && std::ranges::equal(again->commands, split->commands, {}, &ShellCommand::words,
                                       &ShellCommand::words)
               ? QString()
               : "Quoting changes the words: " + quoted;
}

bool names_other_data(const jmx::Element& element) {
    return (element.type.contains("CSVDataSet") && element["filename"].text != "rows.csv") ||
           element.type == "IncludeController" || std::ranges::any_of(element.children, names_other_data) ||
           std::ranges::any_of(element.disabled, names_other_data);
}

/// All kinds of imported plan share this, since an import goes by content. Only their inputs differ.
QString imported_plan(const QByteArray& input) {
    [[maybe_unused]] static const QString rows = scratch_file("user,word\nann,a\n", "rows.csv");
    const QString path = scratch_file(input);
    // An import opens the files that a JMeter plan names, which could be any files of this machine.
    const QString text = read_text_file(path, input.size()).value_or("").trimmed();
    if (jmx::read_tree(text).map(names_other_data).value_or(false)) {
        return {};
    }
    const auto imported = import_plan(path);
    return imported ? fault_in_saving(imported->plan) : QString();
}

QString jtl(const QByteArray& input) {
    const auto run = import_jtl(scratch_file(input), {}, StopFlag());
    if (!run) {
        return {};
    }
    std::int64_t sent = 0;
    for (const Second& second : run->series) {
        sent += second.sent;
        if (second.sent > 0 && decode_second(encode_second(second)) != second) {
            return "A run file could not hold one of the seconds.";
        }
    }
    const Interval& totals = run->totals;
    if (sent != totals.sent || sent != totals.completed_here.ok() + totals.completed_here.failed()) {
        return "The samples do not add up.";
    }
    return decode_interval(encode_interval(totals)) == totals ? fault_in_saving(run->plan)
                                                              : "A run file could not hold the totals.";
}

QString data_table(const QByteArray& input) {
    const QString path = scratch_file(input);
    for (const DataSource& source :
         {DataSource{path}, DataSource{path, {"a", "b"}}, DataSource{.file = path, .is_exact = true}}) {
        const auto table = read_data_table(source);
        if (table && (table->rows() == 0 || table->rows() * table->columns.size() != table->ends.size())) {
            return "The cells do not make whole rows.";
        }
    }
    return {};
}

QString fault_in_datasets(const Result<std::vector<Dataset>>& datasets) {
    const auto is_finite = [](const Dataset& dataset) {
        const Moments& moments = dataset.moments;
        return !(moments.count >= 2) || (std::isfinite(moments.mean) && std::isfinite(moments.sd));
    };
    return !datasets || (!datasets->empty() && std::ranges::all_of(*datasets, is_finite))
               ? ""
               : "There is no dataset, or one whose mean or deviation is not a number.";
}

QString number_table(const QByteArray& input) {
    QString faults;
    for (const NumberOptions& options : {NumberOptions(), {{"2"}}, {{}, QChar(',')}}) {
        faults += fault_in_datasets(read_numbers(QString::fromUtf8(input), "name", "place", options));
    }
    return faults;
}

QString jmh(const QByteArray& input) {
    const QString text = QString::fromUtf8(input);
    return looks_like_jmh(text) ? fault_in_datasets(read_jmh(text, "place")) : QString();
}

template <typename Value>
QString fault_in_coding(const QByteArray& input, std::optional<Value> (*decode)(const QByteArray&),
                        QByteArray (*encode)(const Value&)) {
    const auto value = decode(input);
    if (!value) {
        return {};
    }
    const QByteArray bytes = encode(*value);
    const auto again = decode(bytes);
    return again && encode(*again) == bytes ? "" : "What was decoded does not survive being encoded.";
}

QString stored_interval(const QByteArray& input) {
    if (const auto interval = decode_interval(input)) {
        summarise({{0, *interval}, {1, *interval}}, 0);
        tally_of(interval->planned_here, 100);
        interval->planned_here.ok_latency.groups();
    }
    return fault_in_coding(input, decode_interval, encode_interval);
}

QString stored_second(const QByteArray& input) {
    return fault_in_coding(input, decode_second, encode_second);
}

/// The first line is an expression. Form feeds part the rest into the pages of one source.
QString metric_page(const QByteArray& input) {
    const auto [expression, pages] = two_texts(input);
    std::vector<ResourceRule> own{make_resource_rule("{a}", ResourceKind::Pool)};
    own.front().waiting = expression;
    MetricLedger ledger(own, {});
    std::vector<MetricSource> sources(1);
    for (double time_s = 0; const QString& page : pages.split('\f')) {
        if (read_metric_page({page.startsWith("{\"data") ? "json" : "text", page.toUtf8()}, ledger)) {
            const auto stored = decode_reading(encode_reading(ledger.take(time_s++)));
            if (!stored || !add_reading(sources, *stored)) {
                return "A run file could not hold a reading.";
            }
        }
    }
    find_resources(sources.front(), own, TimeGrid::over(5), Gaps::Kept);
    return {};
}

QString server_timing(const QByteArray& input) {
    bool is_sound = true;
    read_server_timing(input.toStdString(), [&](std::string_view name, double ms) {
        is_sound = is_sound && is_span_name(name) && std::isfinite(ms) && ms >= 0;
    });
    return is_sound ? "" : "A span has no name or no duration.";
}

QString agent_message(const QByteArray& input) {
    return fault_in_coding(input, cluster::decode_status, cluster::encode) +
           fault_in_coding(input, cluster::decode_offer, cluster::encode) +
           fault_in_coding(input, cluster::decode_parcel, cluster::encode) +
           fault_in_coding(input, cluster::decode_orders, cluster::encode);
}

/// The delivery goes the way that a coordinator sends it, and then its agent is lost.
QString agent_delivery(const QByteArray& input) {
    static const Plan plan = plan_from_json(R"({"version": 1, "requests": [{"url": "http://shop.test"}],
                           "profile": {"unit": "rate", "points": [[0, 5], [2, 5]]}})",
                                            scratch_folder())
                                 .value();
    constexpr Nanos now = std::chrono::seconds(2);
    if (auto delivery = cluster::decode_delivery(input)) {
        cluster::AgentAccount account(plan, {}, {});
        std::vector<Batch> batches;
        account.take(std::move(delivery), now, batches);
        if (account.is_awaited()) {
            account.lose();
        }
        account.fill_in_lost(now, now, batches);
        Collector collector(1);
        for (const Batch& batch : batches) {
            collector.add(batch);
        }
        collector.take_changed();
    }
    return fault_in_coding(input, cluster::decode_delivery, cluster::encode);
}

} // namespace

std::span<const Target> targets() {
    static constexpr auto all = std::to_array<Target>({
        {"access_log", imported_plan},
        {"agent_delivery", agent_delivery},
        {"agent_message", agent_message},
        {"curl", imported_plan},
        {"data_table", data_table},
        {"event_stream", event_stream},
        {"har", imported_plan},
        {"http1_response", http1_response},
        {"jmh", jmh},
        {"jmx", imported_plan},
        {"json_path", json_path},
        {"jtl", jtl},
        {"markup", markup},
        {"metric_page", metric_page},
        {"number_table", number_table},
        {"openapi", imported_plan},
        {"plan_file", plan_file},
        {"postman", imported_plan},
        {"proto_file", proto_file},
        {"script_syntax", script_syntax},
        {"secrets", secrets},
        {"server_timing", server_timing},
        {"shell_words", shell_words},
        {"stored_interval", stored_interval},
        {"stored_second", stored_second},
        {"url_template", url_template},
        {"websocket_frames", websocket_frames},
    });
    return all;
}

} // namespace kneepoint::test::fuzz
