#include "core/plan/secret_cells.h"

#include "core/plan/secret_finder.h"

#include <QRegularExpression>

namespace kneepoint {

SecretCells::SecretCells(const DataTable& table) {
    for (qsizetype column = 0; column < table.columns.size(); ++column) {
        const QString first = table.cell(0, column);
        if (is_secret(table.columns[column], first.isEmpty() ? u"any" : QStringView(first)) ||
            !find_secrets(first).empty()) {
            hashes_.reserve(hashes_.size() + table.rows());
            for (std::size_t row = 0; row < table.rows(); ++row) {
                hashes_.push_back(qHash(table.cell(row, column)));
            }
        }
    }
    std::ranges::sort(hashes_);
}

QStringList SecretCells::found_in(const QString& text) const {
    // A cell may stand between spaces, quotes or tags, or be a plain word within other signs.
    static const std::array words{QRegularExpression(R"([^\s"'<>]+)"), QRegularExpression(R"([\w-]+)")};
    QStringList found;
    for (const QRegularExpression& word : words) {
        for (const auto& match : word.globalMatch(is_empty() ? QString() : text)) {
            if (std::ranges::binary_search(hashes_, static_cast<std::uint32_t>(qHash(match.captured())))) {
                found << match.captured();
            }
        }
    }
    return found;
}

} // namespace kneepoint
