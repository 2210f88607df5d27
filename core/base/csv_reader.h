#pragma once

#include <QByteArray>
#include <QString>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace kneepoint {

/// Splits UTF-8 text into rows of fields, from pieces of any size. Rows with no text in them are passed over.
class CsvReader {
public:
    struct Row {
        /// They lie end to end in memory, and last until the callback returns.
        std::vector<std::string_view> fields;
        /// Where the row ends, from 1.
        qint64 line = 0;
        /// Where it starts, which is earlier if a field holds line breaks.
        qint64 first_line = 0;
    };

    CsvReader(char separator, std::function<void(const Row&)> on_row);
    ~CsvReader();
    Q_DISABLE_COPY_MOVE(CsvReader)

    void feed(std::string_view bytes);
    /// For a last row with no line break. False where that row has a quote that is never closed.
    bool finish();
    /// Of the row that has not yet ended. It grows without end after a quote that is never closed.
    std::size_t pending_bytes() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Tab, semicolon, bar or comma: the first that most of the text's first lines hold outside quotes. Comma
/// where none does.
char separator_of(const QByteArray& start);

inline QString text_of(std::string_view field) {
    return QString::fromUtf8(field.data(), std::ssize(field));
}

} // namespace kneepoint
