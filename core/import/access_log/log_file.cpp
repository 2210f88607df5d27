#include "core/import/access_log/log_file.h"

#include "core/base/files.h"
#include "core/base/utf8.h"

#include <QFile>
#include <QFileInfo>
#include <QObject>

#include <zlib.h>

namespace kneepoint::access_log {
namespace {

/// Joins the pieces of a file into lines.
class LineSplitter {
public:
    explicit LineSplitter(const std::function<bool(std::string_view)>& take) : take_(take) {}

    bool add(std::string_view piece) {
        for (std::size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
            const std::string_view line =
                begun_.empty() ? piece.substr(0, end) : begun_.append(piece.substr(0, end));
            const std::size_t first = line.find_first_not_of(std::string_view(" \t\0", 3));
            if (first != std::string_view::npos &&
                !take_(line.size() > longest
                           ? "?"
                           : line.substr(first, line.find_last_not_of(" \t") + 1 - first))) {
                return false;
            }
            begun_.clear();
            piece.remove_prefix(end + 1);
        }
        begun_ += piece.substr(0, longest + 1 - std::min(longest + 1, begun_.size()));
        return true;
    }

private:
    static constexpr std::size_t longest = 64 << 10;

    const std::function<bool(std::string_view)>& take_;
    std::string begun_;
};

} // namespace

Result<bool> read_lines(const QString& path, const std::function<bool(std::string_view)>& take) {
    if (const auto readable = check_readable(path); !readable) {
        return failure_of(readable);
    }
    // zlib passes a file that is not packed through as it is.
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
        QFileInfo(path).isFile() ? gzopen(QFile::encodeName(path).constData(), "rb") : nullptr, gzclose);
    if (!file) {
        return bad_input(QObject::tr("%1 must be a plain file, since a log is read twice.").arg(path));
    }
    LineSplitter splitter(take);
    std::optional<QStringDecoder> decoder;
    QByteArray buffer(128 << 10, Qt::Uninitialized);
    for (int size = 0; (size = gzread(file.get(), buffer.data(), buffer.size())) > 0;) {
        std::replace(buffer.begin(), buffer.begin() + size, '\r', '\n');
        const QByteArrayView piece(buffer.data(), size);
        if (!decoder) {
            const auto marked = QStringConverter::encodingForData(piece);
            decoder = marked ? QStringDecoder(*marked) : QStringDecoder();
        }
        if (!splitter.add(decoder->isValid() ? view_of(QString((*decoder)(piece)).toUtf8())
                                             : view_of(piece))) {
            return true;
        }
    }
    int error = Z_OK;
    gzerror(file.get(), &error);
    splitter.add("\n");
    if (error != Z_OK && error != Z_BUF_ERROR) {
        return bad_input(QObject::tr("%1 is damaged, and cannot be unpacked to its end.").arg(path));
    }
    return error == Z_OK;
}

} // namespace kneepoint::access_log
