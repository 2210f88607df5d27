#include "core/plan/table_shape.h"

#include "core/base/csv_reader.h"

#include <QRegularExpression>

#include <algorithm>

namespace kneepoint {
namespace {

bool looks_like_header(const RowLine& line) {
    static const QRegularExpression name(R"(^[\p{L}_][\p{L}\p{N}_ .-]*$)");
    return 2 * line.cells.filter(name).size() > line.cells.size() - line.cells.count(QString());
}

/// The first line that is as wide as most. In a single column, a title is set off by an empty line.
std::size_t header_among(const std::vector<RowLine>& lines, qsizetype usual_width) {
    const auto is_set_off = [&](std::size_t i) { return lines[i].number > lines[i - 1].last_number + 1; };
    const auto is_phrase = [](const RowLine& line) { return line.cells.join(QString()).contains(' '); };
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        // A line of plain names right above the rest is the header, even if they have more cells.
        const bool is_wide =
            lines[i].cells.size() >= usual_width || (!is_phrase(lines[i]) && !is_set_off(i + 1));
        if (lines[i].cells.size() > 1 && is_wide && looks_like_header(lines[i])) {
            return i;
        }
    }
    for (std::size_t i = 1; usual_width == 1 && i + 1 < std::min<std::size_t>(lines.size(), 5); ++i) {
        if (is_set_off(i) && !is_phrase(lines[i]) && looks_like_header(lines[i]) &&
            std::all_of(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(i), is_phrase)) {
            return i;
        }
    }
    static const QRegularExpression remark("^(# |sep=)");
    const auto first =
        std::ranges::find_if(lines, [](const RowLine& line) { return !line.cells.first().contains(remark); });
    return first == lines.end() ? 0 : first - lines.begin();
}

TableShape shape_of(const QByteArray& bytes, char separator, bool has_header) {
    TableShape shape{separator};
    std::vector<qsizetype> widths;
    for_each_row(QByteArray::fromRawData(bytes.constData(), std::min<qsizetype>(bytes.size(), 1 << 20)),
                 separator, [&](RowLine line) {
                     widths.push_back(line.cells.size());
                     shape.lines.push_back(std::move(line));
                     return shape.lines.size() < 50;
                 });
    if (widths.empty()) {
        return shape;
    }
    shape.usual_width = std::ranges::max(
        widths, {}, [&](qsizetype width) { return std::pair(std::ranges::count(widths, width), width); });
    shape.header = has_header ? header_among(shape.lines, shape.usual_width) : 0;
    const qsizetype first_width = widths[shape.header];
    // A separator that the header lacks is part of the values, as a user agent's semicolon is.
    if (first_width > 1) {
        shape.agreeing =
            std::ranges::count_if(widths, [&](qsizetype width) { return width > 1 && width <= first_width; });
    }
    return shape;
}

} // namespace

bool for_each_row(const QByteArray& bytes, char separator, const std::function<bool(RowLine)>& take) {
    bool going = true;
    CsvReader reader(separator, [&](const CsvReader::Row& row) {
        RowLine line{{}, row.first_line, row.line, std::ssize(row.fields)};
        std::size_t width = row.fields.size();
        while (row.fields[width - 1].empty()) {
            --width;
        }
        for (std::size_t i = 0; going && i < std::min<std::size_t>(width, max_data_columns + 1); ++i) {
            line.cells << text_of(row.fields[i]);
        }
        going = going && take(std::move(line));
    });
    constexpr std::size_t piece = 16 << 10;
    const std::string_view text(bytes.data(), bytes.size());
    for (std::size_t from = 0; going && from < text.size(); from += piece) {
        reader.feed(text.substr(from, piece));
    }
    return !going || reader.finish();
}

TableShape find_shape(const QByteArray& bytes, bool has_header, std::optional<char> stated) {
    if (stated) {
        return shape_of(bytes, *stated, has_header);
    }
    TableShape best = shape_of(bytes, ',', has_header);
    for (const char separator : {'|', ';', '\t'}) {
        TableShape other = shape_of(bytes, separator, has_header);
        // With no header to go by, a separator counts only if every line has it. A comma may be a decimal
        // mark.
        const bool is_credible = other.agreeing >= (has_header ? 1 : std::ssize(other.lines));
        if (is_credible && other.agreeing >= best.agreeing) {
            best = std::move(other);
        }
    }
    return best;
}

} // namespace kneepoint
