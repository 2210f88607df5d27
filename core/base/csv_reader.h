#pragma once

#include <QByteArray>
#include <QString>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace kneepoint {

/// Splits UTF-8 text into rows of fields, from pieces of any size. Empty rows are skipped.
class CsvReader {
public:
    struct Row {
        /// Contiguous in memory, and valid until the callback returns.
        std::vector<std::string_view> fields;
        /// The line on which the row ends, from 1.
        qint64 line = 0;
        /// The line on which the row starts, which is earlier if a field holds line breaks.
        qint64 first_line = 0;
    };

    CsvReader(char separator, std::function<void(const Row&)> on_row);
    ~CsvReader();
    Q_DISABLE_COPY_MOVE(CsvReader)

    void feed(std::string_view bytes);
    /// Emits a last row that has no line break. Returns false if that row has an unclosed quote.
    bool finish();
    /// The size of the unfinished row. It grows without limit after an unclosed quote.
    std::size_t pending_bytes() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Guesses the separator: the first of tab, semicolon and bar that most of the first lines contain outside
/// quotes, or else comma.
char separator_of(const QByteArray& start);

inline QString text_of(std::string_view field) {
    return QString::fromUtf8(field.data(), std::ssize(field));
}

} // namespace kneepoint
