#include "core/formats/csv_reader.h"

#include <QRegularExpression>

#include <algorithm>

#include <csv.h>

namespace kneepoint {

struct CsvReader::State {
    static void on_field(void* bytes, std::size_t size, void* user) {
        State& state = *static_cast<State*>(user);
        const std::string_view field(static_cast<const char*>(bytes), size);
        state.line += std::ranges::count(field, '\n');
        state.text += field;
        state.ends.push_back(state.text.size());
    }

    static void on_row_end(int terminator, void* user) {
        State& state = *static_cast<State*>(user);
        if (!state.text.empty()) {
            state.row.fields.clear();
            for (std::size_t begin = 0; const std::size_t end : state.ends) {
                state.row.fields.push_back(std::string_view(state.text).substr(begin, end - begin));
                begin = end;
            }
            state.row.line = state.line;
            state.on_row(state.row);
        }
        // CR and LF are each reported, and together end one line.
        state.line += terminator == '\n' && state.last_terminator == '\r' && state.ends.empty() ? 0 : 1;
        state.last_terminator = terminator;
        state.text.clear();
        state.ends.clear();
    }

    std::function<void(const Row&)> on_row;
    csv_parser parser{};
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
    // Its buffer grows by this much at a time, and a field may be a whole body.
    csv_set_blk_size(&state_->parser, 64 << 10);
    csv_set_space_func(&state_->parser, [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
}

CsvReader::~CsvReader() {
    csv_free(&state_->parser);
}

void CsvReader::feed(std::string_view bytes) {
    csv_parse(&state_->parser, bytes.data(), bytes.size(), State::on_field, State::on_row_end, state_.get());
}

void CsvReader::finish() {
    csv_fini(&state_->parser, State::on_field, State::on_row_end, state_.get());
}

std::size_t CsvReader::pending_bytes() const {
    return state_->text.size() + state_->ends.size() + state_->parser.entry_pos;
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
