#include "core/protocols/grpc/reflection.h"

#include "core/base/utf8.h"
#include "core/protocols/grpc/framing.h"

#include <QObject>

#include <set>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/unknown_field_set.h>

namespace kneepoint {
namespace {

namespace pb = google::protobuf;

using Texts = std::vector<std::string>;

// The numbers of the fields in ServerReflectionRequest and ServerReflectionResponse.
enum class Question { FileByName = 3, FileWithSymbol = 4, ListServices = 7 };
enum class Answer { Files = 4, Services = 6 };

/// What the messages hold in their field of this number.
Texts fields_of(const Texts& messages, int number) {
    Texts found;
    for (const std::string& message : messages) {
        pb::UnknownFieldSet fields;
        fields.ParseFromString(message);
        for (int i = 0; i < fields.field_count(); ++i) {
            if (const pb::UnknownField& field = fields.field(i);
                field.number() == number && field.type() == pb::UnknownField::TYPE_LENGTH_DELIMITED) {
                found.push_back(field.length_delimited());
            }
        }
    }
    return found;
}

class Reflection {
public:
    explicit Reflection(const GrpcCaller& call) : call_(call) {}

    /// Gives the items of the answers. A question that the server cannot answer gives none.
    Result<Texts> ask(Question question, const Texts& subjects, Answer answer) {
        std::string frames;
        for (const std::string& subject : subjects) {
            pb::UnknownFieldSet request;
            request.AddLengthDelimited(static_cast<int>(question), subject);
            std::string message;
            request.SerializeToString(&message);
            append_grpc_frame(frames, message);
        }
        for (; !versions_.isEmpty(); versions_.removeFirst()) {
            const auto reply = call_(
                "/grpc.reflection." + versions_.first() + ".ServerReflection/ServerReflectionInfo", frames);
            if (!reply) {
                return failure_of(reply);
            }
            if (*reply) {
                Texts responses;
                GrpcFrames().feed(view_of(**reply), [&](std::string_view message) {
                    responses.emplace_back(message);
                    return true;
                });
                return fields_of(fields_of(responses, static_cast<int>(answer)), 1);
            }
        }
        return cannot_run(QObject::tr("it does not offer reflection"));
    }

    Result<QByteArray> files_of(Texts services) {
        constexpr int deepest_imports = 30;
        pb::FileDescriptorSet set;
        std::set<std::string> had;
        std::set<std::string> asked_for;
        Texts wanted = std::move(services);
        for (int depth = 0; !wanted.empty() && depth < deepest_imports; ++depth) {
            const auto files =
                ask(depth == 0 ? Question::FileWithSymbol : Question::FileByName, wanted, Answer::Files);
            if (!files) {
                return failure_of(files);
            }
            for (const std::string& bytes : *files) {
                if (pb::FileDescriptorProto file;
                    file.ParseFromString(bytes) && had.insert(file.name()).second) {
                    *set.add_file() = file;
                }
            }
            wanted.clear();
            for (const pb::FileDescriptorProto& file : set.file()) {
                std::ranges::copy_if(file.dependency(), std::back_inserter(wanted),
                                     [&](const std::string& name) {
                                         return !had.contains(name) && asked_for.insert(name).second;
                                     });
            }
        }
        if (set.file().empty()) {
            return cannot_run(QObject::tr("it knows no such service"));
        }
        return QByteArray::fromStdString(set.SerializeAsString());
    }

private:
    const GrpcCaller& call_;
    QStringList versions_{"v1", "v1alpha"};
};

} // namespace

Result<QByteArray> reflect(const QString& service, const GrpcCaller& call) {
    Reflection reflection(call);
    if (!service.isEmpty()) {
        return reflection.files_of({service.toStdString()});
    }
    return reflection.ask(Question::ListServices, {"*"}, Answer::Services)
        .and_then([&](const Texts& services) { return reflection.files_of(fields_of(services, 1)); });
}

} // namespace kneepoint
