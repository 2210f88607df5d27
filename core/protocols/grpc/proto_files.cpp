#include "core/protocols/grpc/proto_files.h"

#include "core/base/files.h"

#include <QDir>
#include <QObject>
#include <QRegularExpression>

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

namespace kneepoint {
namespace {

namespace pb = google::protobuf;

constexpr qint64 largest_schema_bytes = 32 << 20;

struct FirstSyntaxError final : pb::io::ErrorCollector {
    void AddError(int line, int /*column*/, const std::string& message) override {
        if (text.isEmpty()) {
            text = QObject::tr("line %1: %2").arg(line + 1).arg(QString::fromStdString(message));
        }
    }

    QString text;
};

Result<> parse_proto(const QString& path, pb::FileDescriptorProto& file) {
    return read_as_utf8(path, {}, largest_schema_bytes).and_then([&](const QByteArray& text) -> Result<> {
        FirstSyntaxError error;
        pb::io::ArrayInputStream input(text.constData(), static_cast<int>(text.size()));
        pb::io::Tokenizer tokens(&input, &error);
        pb::compiler::Parser parser;
        parser.RecordErrorsTo(&error);
        if (!parser.Parse(&tokens, &file) || !error.text.isEmpty()) {
            return bad_input(path + ", " + error.text +
                             (QString(text).contains(QRegularExpression(R"(\bedition\s*=)"))
                                  ? QObject::tr(" Only proto2 and proto3 are read, and no edition.")
                                  : QString()));
        }
        file.clear_source_code_info();
        return {};
    });
}

QStringList import_folders(const GrpcOptions& options) {
    QStringList folders = options.import_paths;
    QDir folder = QFileInfo(options.proto).absoluteDir();
    do {
        folders << folder.path();
    } while (!folder.isRoot() && folder.cdUp());
    return folders;
}

Result<QByteArray> read_source(const GrpcOptions& options) {
    constexpr int most_files = 2000;
    const QStringList folders = import_folders(options);
    pb::FileDescriptorSet set;
    // Each file has one name, the first by which it was met, however others import it.
    QHash<QString, std::string> names{
        {QFileInfo(options.proto).canonicalFilePath(), QFileInfo(options.proto).fileName().toStdString()}};
    QStringList paths{options.proto};
    for (qsizetype next = 0; next < paths.size(); ++next) {
        if (next == most_files) {
            return bad_input(
                QObject::tr("%1 imports more than %2 files.").arg(options.proto).arg(most_files));
        }
        pb::FileDescriptorProto& file = *set.add_file();
        if (const Result<> parsed = parse_proto(paths[next], file); !parsed) {
            return failure_of(parsed);
        }
        file.set_name(names[QFileInfo(paths[next]).canonicalFilePath()]);
        for (std::string& import : *file.mutable_dependency()) {
            const QString name = QString::fromStdString(import);
            const auto folder = std::ranges::find_if(
                folders, [&](const QString& each) { return QFileInfo(each + '/' + name).isFile(); });
            if (folder == folders.end() || !is_proto_source(name)) {
                continue;
            }
            const QString path = QFileInfo(*folder + '/' + name).canonicalFilePath();
            if (!names.contains(path)) {
                // A file of the same name as the first, in another folder, is known by its path.
                names[path] = import == set.file(0).name() ? path.toStdString() : import;
                paths << path;
            }
            import = names[path];
        }
    }
    return QByteArray::fromStdString(set.SerializeAsString());
}

} // namespace

bool is_proto_source(const QString& path) {
    return path.endsWith(".proto", Qt::CaseInsensitive);
}

Result<QByteArray> read_descriptor_set(const GrpcOptions& options) {
    const pb::LogSilencer quiet;
    return is_proto_source(options.proto) ? read_source(options)
                                          : read_file_bytes(options.proto, largest_schema_bytes);
}

} // namespace kneepoint
