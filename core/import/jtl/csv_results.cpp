#include "core/base/csv_reader.h"
#include "core/import/jtl/limits.h"
#include "core/import/jtl/readers.h"

#include <QRegularExpression>

#include <future>

namespace kneepoint::jtl {
namespace {

using Row = CsvReader::Row;
using Field = std::string_view Fields::*;

/// Where a row has its fields.
struct Layout {
    std::vector<std::pair<std::size_t, Field>> columns;
    std::size_t width = 0;
    /// A shorter row lacks a field that the figures need. Spreadsheets leave off empty cells at the end.
    std::size_t min_width = 0;
    bool has_urls = false;
    bool has_data_types = false;

    bool has(Field field) const {
        return std::ranges::count(columns, field, &std::pair<std::size_t, Field>::second) > 0;
    }

    Fields fields_of(const Row& row) const {
        Fields fields;
        for (const auto& [index, field] : columns) {
            fields.*field = index < row.fields.size() ? row.fields[index] : std::string_view();
        }
        // JMeter saves URLs by default only since version 5. A response has a data type, and a sum has none.
        fields.is_not_http = has_urls ? fields.url.empty() || fields.url == "null"
                                      : has_data_types && fields.data_type.empty();
        return fields;
    }
};

std::size_t width_of(const Row& row) {
    return std::find_if(row.fields.rbegin(), row.fields.rend(),
                        [](std::string_view each) { return !each.empty(); })
               .base() -
           row.fields.begin();
}

Layout layout_of(const QStringList& names) {
    static const QRegularExpression decoration(R"([(\[].*|[^a-z])");
    Layout layout{.width = static_cast<std::size_t>(names.size())};
    for (qsizetype i = 0; i < names.size(); ++i) {
        const QString name = names[i].toLower().remove(decoration);
        const auto known = std::ranges::find_if(
            field_names, [&](const FieldName& each) { return name == QLatin1String(each.column); });
        if (known != field_names.end() && !layout.has(known->field)) {
            layout.columns.emplace_back(i, known->field);
            const bool needed = known->field == &Fields::stamp || known->field == &Fields::elapsed ||
                                known->field == &Fields::success;
            layout.min_width = needed ? i + 1 : layout.min_width;
        }
    }
    layout.has_urls = layout.has(&Fields::url);
    layout.has_data_types = layout.has(&Fields::data_type);
    return layout;
}

std::optional<Layout> header_in(const Row& row) {
    constexpr std::size_t max_columns = 1000;
    QStringList names;
    for (std::size_t i = 0; i < std::min(width_of(row), max_columns); ++i) {
        names << text_of(row.fields[i].substr(0, 100));
    }
    Layout layout = layout_of(names);
    return layout.has(&Fields::stamp) && layout.has(&Fields::elapsed) ? std::optional(std::move(layout))
                                                                      : std::nullopt;
}

/// Guesses the layout from the column count: JMeter's columns always come in one order, and its versions'
/// defaults differ in number.
std::optional<Layout> layout_without_header(const Row& row) {
    static const QStringList starts{
        "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success",
        "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success",
        "timeStamp,elapsed,label,responseCode,success"};
    static const QStringList ends{
        "bytes,Latency", "bytes,grpThreads,allThreads,Latency",
        "failureMessage,bytes,grpThreads,allThreads,Latency,IdleTime",
        "failureMessage,bytes,sentBytes,grpThreads,allThreads,Latency,IdleTime,Connect",
        "failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect"};
    const auto fits = [&](const Layout& layout) {
        const Fields fields = layout.fields_of(row);
        const auto group = parse_whole(fields.group_threads);
        return parse_flag(fields.success) && !parse_whole(fields.success) && !parse_whole(fields.failure) &&
               (!layout.has(&Fields::first_byte) || parse_whole(fields.first_byte)) &&
               (!layout.has(&Fields::all_threads) || (group && group <= parse_whole(fields.all_threads)));
    };
    for (const QString& end : ends) {
        if (Layout layout = layout_of((starts.first() + ',' + end).split(','));
            layout.width == width_of(row) && fits(layout)) {
            return layout;
        }
    }
    for (const QString& start : starts) {
        if (Layout layout = layout_of(start.split(',')); fits(layout)) {
            layout.width = width_of(row);
            return layout;
        }
    }
    return std::nullopt;
}

/// Detects an unclosed quote, which pulls the rows below into its field.
bool holds_other_rows(const Row& row) {
    static const QRegularExpression row_start(
        R"([\r\n](\d{13}|\d{4}[-/]\d\d[-/]\d\d[ T][\d:.]{8,12})([,;\t|])\d+\2)");
    return std::ranges::any_of(row.fields, [](std::string_view field) {
        return field.find('\n') != std::string_view::npos && text_of(field).contains(row_start);
    });
}

/// Takes the separator from the header if possible, since titles and messages may contain other candidates.
char separator_in(const QByteArray& start) {
    static const QRegularExpression header(R"(\b(?:timeStamp|elapsed)[" ]*([,;\t|]))",
                                           QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = header.match(QString::fromUtf8(start.left(16 << 10)));
    return match.hasMatch() ? match.captured(1).front().toLatin1() : separator_of(start);
}

class RowReader {
public:
    explicit RowReader(Intake& intake) : intake_(intake) {}

    /// `unended` marks a last row with no line break.
    Result<> take(const Row& row, bool unended) {
        line_ = row.line;
        if (row.line > row.first_line && holds_other_rows(row)) {
            return unclosed_quote(row.first_line);
        }
        if (!layout_) {
            return find_layout(row, unended);
        }
        Fields fields = layout_->fields_of(row);
        if (fields.stamp.empty() || fields.stamp.front() < '0' || fields.stamp.front() > '9') {
            if (auto repeated = header_in(row)) {
                layout_ = std::move(repeated);
                intake_.nesting.begin_file();
                return {};
            }
        }
        const auto is_whole = [&] { return !layout_->has(&Fields::success) || parse_flag(fields.success); };
        narrowest_ =
            unended ? narrowest_ : std::min(narrowest_, std::max(row.fields.size(), layout_->min_width));
        if (unended && (row.fields.size() < std::min(narrowest_, layout_->width) || !is_whole())) {
            intake_.cut_short = true;
            return {};
        }
        const bool is_wide = row.fields.size() > layout_->width && width_of(row) > layout_->width;
        if (row.fields.size() < layout_->min_width || (is_wide && !(is_whole() && counts_threads(fields)))) {
            return skip(row);
        }
        if (is_wide) {
            // A separator in an unquoted URL moves the columns after it.
            fields.first_byte = fields.idle = fields.connect = fields.host = fields.count = {};
        }
        return intake_.take(fields, row.first_line);
    }

    bool has_layout() const { return layout_.has_value(); }
    qint64 line() const { return line_; }

    static tl::unexpected<Error> unclosed_quote(qint64 line) {
        return fault_at(line, QObject::tr("a quote opens here and is not closed, so the rows below cannot be "
                                          "told apart. Close it, or remove the row."));
    }

private:
    static bool counts_threads(const Fields& fields) {
        return fields.all_threads.empty() || parse_whole(fields.all_threads);
    }

    Result<> skip(const Row& row) {
        return intake_.skip(QObject::tr("this row has %1 cells, where others have %2.")
                                .arg(width_of(row))
                                .arg(layout_->width),
                            row.first_line);
    }

    Result<> find_layout(const Row& row, bool unended) {
        layout_ = header_in(row);
        if (layout_) {
            return {};
        }
        layout_ = layout_without_header(row);
        if (layout_) {
            intake_.lacks_header = true;
            return take(row, unended);
        }
        if (row.fields.size() >= 3 && parse_whole(row.fields[1]) && StampParser().parse(row.fields[0])) {
            return fault_at(row.first_line, QObject::tr("no header above names the columns timeStamp and "
                                                        "elapsed, and these are not JMeter's default "
                                                        "columns. Add a first line that names them, as in "
                                                        "timeStamp,elapsed,label,responseCode,success."));
        }
        return ++titles_ > limits::title_rows ? not_results() : Result<>();
    }

    Intake& intake_;
    std::optional<Layout> layout_;
    /// The fewest cells in any complete row. A last row with fewer was truncated.
    std::size_t narrowest_ = SIZE_MAX;
    int titles_ = 0;
    qint64 line_ = 0;
};

/// The complete rows of one piece of the file, copied so that the next piece can be split meanwhile. Two
/// threads each work on one batch, so batches are aligned to share no cache line.
class alignas(128) RowBatch {
public:
    void add(const Row& row) {
        // A row's fields are contiguous in memory.
        const char* begin = row.fields.front().data();
        text_.append(begin, row.fields.back().data() + row.fields.back().size());
        for (const std::string_view field : row.fields) {
            sizes_.push_back(static_cast<std::uint32_t>(field.size()));
        }
        rows_.push_back({row.fields.size(), row.line, row.first_line});
    }

    /// Leaves the batch empty.
    Result<> hand_to(RowReader& reader, bool unended) {
        Row row;
        const char* next = text_.data();
        auto size = sizes_.begin();
        for (const Entry& entry : rows_) {
            row.fields.resize(entry.width);
            for (std::string_view& field : row.fields) {
                field = {next, *size};
                next += *size++;
            }
            row.line = entry.line;
            row.first_line = entry.first_line;
            if (auto taken = reader.take(row, unended); !taken) {
                return taken;
            }
        }
        text_.clear();
        sizes_.clear();
        rows_.clear();
        return {};
    }

private:
    struct Entry {
        std::size_t width = 0;
        qint64 line = 0;
        qint64 first_line = 0;
    };

    std::string text_;
    std::vector<std::uint32_t> sizes_;
    std::vector<Entry> rows_;
};

} // namespace

Result<> read_csv(TextSource& source, Intake& intake) {
    const char separator = separator_in(source.piece());
    // Semicolons come with a decimal comma.
    intake.group_mark = separator == ';' ? '.' : ',';
    RowReader rows(intake);
    RowBatch filling;
    RowBatch full;
    CsvReader reader(separator, [&](const Row& row) { filling.add(row); });
    while (!source.piece().isEmpty()) {
        // Splitting takes about as long as all the other work, so it runs on its own thread.
        auto split = std::async(std::launch::async, [&, piece = source.piece()] {
            reader.feed({piece.data(), static_cast<std::size_t>(piece.size())});
        });
        Result<> done = full.hand_to(rows, false).and_then([&] { return source.advance(); });
        split.get();
        std::swap(filling, full);
        if (!done) {
            return done;
        }
        if (reader.pending_bytes() > limits::row_bytes) {
            return !rows.has_layout()
                       ? not_results()
                       : fault_at(rows.line() + 1,
                                  QObject::tr("this row is longer than %1 MB. Close its quote, or remove it.")
                                      .arg(limits::row_bytes >> 20));
        }
    }
    reader.finish();
    return full.hand_to(rows, false).and_then([&] { return filling.hand_to(rows, true); }).and_then([&] {
        return rows.has_layout() ? Result<>() : not_results();
    });
}

} // namespace kneepoint::jtl
