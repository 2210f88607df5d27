#include "core/base/files.h"

#include <QDir>
#include <QFileInfo>
#include <QSaveFile>
#include <QStringDecoder>

namespace kneepoint {
namespace {

tl::unexpected<Error> write_failure(const QString& path, const QString& reason) {
    return cannot_run(QObject::tr("Cannot write %1: %2. Choose another place.").arg(path, reason));
}

Result<> open_for_saving(QSaveFile& file) {
    const QFileInfo info(file.fileName());
    if (!info.dir().exists()) {
        return cannot_run(
            QObject::tr("Cannot write %1: there is no folder %2. Create it, or choose another place.")
                .arg(file.fileName(), info.path()));
    }
    // Saving renames a new file over the old one, which must not happen to a device or a pipe.
    if (info.exists() && !info.isFile()) {
        return write_failure(file.fileName(), QObject::tr("it is a folder or a device, not a file"));
    }
    if (!file.open(QIODevice::WriteOnly)) {
        return write_failure(file.fileName(), file.errorString());
    }
    return {};
}

QString resolved(const QString& path) {
    QFileInfo info(path);
    // Writing through a link creates the file that it leads to. The limit ends a loop of links.
    for (int links = 0; links < 40 && !info.exists() && info.isSymLink(); ++links) {
        info.setFile(info.symLinkTarget());
    }
    return info.exists() ? info.canonicalFilePath() : info.dir().canonicalPath() + '/' + info.fileName();
}

} // namespace

Result<> check_readable(const QString& path) {
    const QFileInfo info(path);
    if (!info.exists()) {
        return bad_input(QObject::tr("%1: there is no such file. Check the name and the folder.").arg(path));
    }
    if (info.isDir()) {
        return bad_input(QObject::tr("%1 is a folder. Name a file in it.").arg(path));
    }
    if (!info.isReadable()) {
        return bad_input(QObject::tr("%1: you may not read this file. Check its permissions.").arg(path));
    }
    return {};
}

Result<QByteArray> read_file_bytes(const QString& path, qint64 largest_bytes) {
    return check_readable(path).and_then([&]() -> Result<QByteArray> {
        QFile file(path);
        if (file.size() > largest_bytes || !QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly)) {
            return bad_input(QObject::tr("%1 must be a plain file of at most %2 MB.")
                                 .arg(path, QString::number(largest_bytes >> 20)));
        }
        return file.readAll();
    });
}

Result<QByteArray> read_as_utf8(const QString& path, const QString& encoding, qint64 largest_bytes) {
    if (const auto readable = check_readable(path); !readable) {
        return failure_of(readable);
    }
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        return bad_input(path + ": " + file.errorString());
    }
    QStringDecoder decoder =
        encoding.isEmpty()
            ? QStringDecoder(
                  QStringConverter::encodingForData(file.peek(4), u'{').value_or(QStringConverter::Utf8))
            : QStringDecoder(encoding.toLatin1().constData());
    QStringEncoder encoder(QStringConverter::Utf8);
    QByteArray text;
    text.reserve(std::min(file.size(), largest_bytes));
    // A pipe has no size, so the pieces are counted too.
    for (qint64 read = 0; std::max(read, file.size()) <= largest_bytes;) {
        const QByteArray piece = file.read(64 << 10);
        if (piece.isEmpty()) {
            return text;
        }
        read += piece.size();
        text += QByteArray(encoder(QString(decoder(piece))));
        if (decoder.hasError()) {
            return bad_input(
                encoding.isEmpty()
                    ? QObject::tr("%1 is not Unicode text. If it is the right file, save it as UTF-8.")
                          .arg(path)
                    : QObject::tr("%1 is not text in %2. Name the encoding that it has.")
                          .arg(path, encoding));
        }
    }
    return bad_input(QObject::tr("%1 is larger than such a file may be, %2 MB.")
                         .arg(path, QString::number(largest_bytes >> 20)));
}

Result<QString> read_text_file(const QString& path, qint64 largest_bytes) {
    return read_as_utf8(path, {}, largest_bytes).map([](const QByteArray& bytes) {
        return QString::fromUtf8(bytes);
    });
}

Result<> check_writable(const QString& path) {
    QSaveFile file(path);
    return open_for_saving(file);
}

Result<> write_file(const QString& path, const QByteArray& content, Readers readers) {
    QSaveFile file(path);
    if (auto opened = open_for_saving(file); !opened) {
        return opened;
    }
    if (readers == Readers::OwnerOnly) {
        file.setPermissions(QFile::ReadOwner | QFile::WriteOwner);
    }
    if (file.write(content) != content.size() || !file.flush() || !file.commit()) {
        return write_failure(path, file.errorString());
    }
    return {};
}

bool same_file(const QString& first, const QString& second) {
    std::error_code missing;
    return resolved(first) == resolved(second) ||
           std::filesystem::equivalent(QFile(first).filesystemFileName(), QFile(second).filesystemFileName(),
                                       missing);
}

} // namespace kneepoint
