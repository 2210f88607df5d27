#include "core/base/csv_reader.h"

#include <QRegularExpression>

#include <algorithm>

#include <csv.h>

namespace kneepoint {

struct CsvReader::State {
    static void on_field(void* bytes, std::size_t size, void* user) {
        State& state = *static_cast<State*>(user);
        const std::size_t begin = state.used();
        if (begin + size > state.text.size()) {
            state.text.resize(2 * (begin + size));
        }
        std::copy_n(static_cast<const char*>(bytes), size, state.text.data() + begin);
        state.ends.push_back(begin + size);
    }

    static void on_row_end(int terminator, void* user) {
        State& state = *static_cast<State*>(user);
        if (const std::string_view all(state.text.data(), state.used()); !all.empty()) {
            state.row.fields.resize(state.ends.size());
            for (std::size_t i = 0, begin = 0; i < state.ends.size(); begin = state.ends[i++]) {
                state.row.fields[i] = {all.data() + begin, state.ends[i] - begin};
            }
            state.row.first_line = state.line;
            if (all.find('\n') != std::string_view::npos) {
                state.line += std::ranges::count(all, '\n');
            }
            state.row.line = state.line;
            state.on_row(state.row);
        }
        // CR and LF are each reported, and together end one line.
        state.line += terminator == '\n' && state.last_terminator == '\r' && state.ends.empty() ? 0 : 1;
        state.last_terminator = terminator;
        state.ends.clear();
    }

    std::size_t used() const { return ends.empty() ? 0 : ends.back(); }

    std::function<void(const Row&)> on_row;
    csv_parser parser{};
    /// The row's fields, and room for more.
    std::string text;
    std::vector<std::size_t> ends;
    Row row;
    qint64 line = 1;
    int last_terminator = 0;
};

CsvReader::CsvReader(char separator, std::function<void(const Row&)> on_row)
    : state_(std::make_unique<State>(State{std::move(on_row)})) {
    csv_init(&state_->parser, CSV_REPALL_NL);
    csv_set_delim(&state_->parser, separator);
    // libcsv's buffer grows by this much at a time, and a field may be a whole response body.
    csv_set_blk_size(&state_->parser, 64 << 10);
    if (separator != ',' && separator != ';') {
        // By default libcsv trims tabs like spaces. This callback costs a call per byte, so it is set only if
        // needed.
        csv_set_space_func(&state_->parser, [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
    }
}

CsvReader::~CsvReader() {
    csv_free(&state_->parser);
}

void CsvReader::feed(std::string_view bytes) {
    csv_parse(&state_->parser, bytes.data(), bytes.size(), State::on_field, State::on_row_end, state_.get());
}

bool CsvReader::finish() {
    const auto end_with = [&](unsigned char options) {
        csv_set_opts(&state_->parser, options);
        return csv_fini(&state_->parser, State::on_field, State::on_row_end, state_.get()) == 0;
    };
    // Only strict mode reports an unclosed quote, but it withholds the row. So finish strictly, then
    // leniently.
    const bool closed = end_with(CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    end_with(CSV_REPALL_NL);
    return closed;
}

std::size_t CsvReader::pending_bytes() const {
    return state_->used() + state_->ends.size() + state_->parser.entry_pos;
}

char separator_of(const QByteArray& start) {
    static const QRegularExpression quoted(R"("[^"]*")");
    QStringList lines = QString::fromUtf8(start.left(64 << 10))
                            .remove(quoted)
                            .split(QRegularExpression("[\r\n]+"), Qt::SkipEmptyParts)
                            .mid(0, 50);
    lines.removeIf([](const QString& line) { return line.trimmed().isEmpty(); });
    for (const char separator : {'\t', ';', '|'}) {
        if (2 * std::ranges::count_if(
                    lines, [&](const QString& line) { return line.trimmed().contains(separator); }) >
            lines.size()) {
            return separator;
        }
    }
    return ',';
}

} // namespace kneepoint
