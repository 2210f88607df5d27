#include "core/protocols/grpc/schema.h"

#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/protocols/grpc/framing.h"

#include <QObject>
#include <QRegularExpression>

#include <set>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

namespace kneepoint {

namespace pb = google::protobuf;

struct ProtobufTypes final : pb::DescriptorPool::ErrorCollector {
    static constexpr const char* url_prefix = "type.googleapis.com";

    void AddError(const std::string& file, const std::string& /*element*/, const pb::Message* /*descriptor*/,
                  ErrorLocation /*location*/, const std::string& message) override {
        first_error = first_error.isEmpty() ? QString::fromStdString(file + ": " + message) : first_error;
    }

    pb::SimpleDescriptorDatabase given;
    /// Such as google/protobuf/timestamp.proto.
    pb::DescriptorPoolDatabase built_in{*pb::DescriptorPool::generated_pool()};
    pb::MergedDescriptorDatabase both{&given, &built_in};
    pb::DescriptorPool pool{&both, this};
    mutable pb::DynamicMessageFactory factory{&pool};
    std::unique_ptr<pb::util::TypeResolver> resolver{
        pb::util::NewTypeResolverForDescriptorPool(url_prefix, &pool)};
    std::map<QString, const pb::MethodDescriptor*> methods;
    QStringList missing_imports;
    QString first_error;
};

namespace {

/// The message, and all that its fields lead to.
std::set<const pb::Descriptor*> types_within(const pb::Descriptor* root) {
    std::set<const pb::Descriptor*> found{root};
    for (std::vector open{root}; !open.empty();) {
        const pb::Descriptor* type = open.back();
        open.pop_back();
        for (int i = 0; i < type->field_count(); ++i) {
            if (const pb::Descriptor* inner = type->field(i)->message_type();
                inner != nullptr && found.insert(inner).second) {
                open.push_back(inner);
            }
        }
    }
    return found;
}

Value example_of(const pb::Descriptor* type, std::vector<const pb::Descriptor*>& outer, int& budget);

Value example_of(const pb::FieldDescriptor* field, std::vector<const pb::Descriptor*>& outer, int& budget) {
    switch (field->cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        return example_of(field->message_type(), outer, budget);
    case pb::FieldDescriptor::CPPTYPE_ENUM:
        return QString::fromStdString(field->enum_type()->value(0)->name());
    case pb::FieldDescriptor::CPPTYPE_STRING:
        return "";
    case pb::FieldDescriptor::CPPTYPE_BOOL:
        return false;
    default:
        return 0;
    }
}

Value example_of(const pb::Descriptor* type, std::vector<const pb::Descriptor*>& outer, int& budget) {
    // Protobuf's own types have JSON forms of their own.
    if (type->full_name() == "google.protobuf.Timestamp") {
        return "1970-01-01T00:00:00Z";
    }
    if (type->full_name() == "google.protobuf.Duration") {
        return "0s";
    }
    if (!outer.empty() && (type->full_name().starts_with("google.protobuf.") || budget <= 0 ||
                           std::ranges::count(outer, type) > 0)) {
        return {};
    }
    outer.push_back(type);
    Value::Object members;
    for (int i = 0; i < type->field_count(); ++i, --budget) {
        const pb::FieldDescriptor* field = type->field(i);
        if (field->real_containing_oneof() == nullptr || field->index_in_oneof() == 0) {
            const Value one = field->is_map() ? Value::Object() : example_of(field, outer, budget);
            members.push_back(
                {QString::fromStdString(field->json_name()), !field->is_repeated() || field->is_map() ? one
                                                             : one.is_null() ? Value::List()
                                                                             : Value::List{one}});
        }
    }
    outer.pop_back();
    return members;
}

} // namespace

GrpcMethod::GrpcMethod(std::shared_ptr<const ProtobufTypes> types, const pb::MethodDescriptor* method)
    : types_(std::move(types)), method_(method),
      input_url_(ProtobufTypes::url_prefix + ('/' + method->input_type()->full_name())),
      output_url_(ProtobufTypes::url_prefix + ('/' + method->output_type()->full_name())) {}

bool GrpcMethod::takes_stream() const {
    return method_->client_streaming();
}

bool GrpcMethod::gives_stream() const {
    return method_->server_streaming();
}

Result<> GrpcMethod::encode(std::string_view json, std::string& frames) const {
    const QByteArrayView text = QByteArrayView(json).trimmed();
    if (!text.startsWith('[')) {
        return encode_one(text.isEmpty() ? "{}" : json, frames);
    }
    const std::optional<Value> list = parse_json_value(text.toByteArray());
    if (!takes_stream() || !list) {
        return bad_input(list ? QObject::tr("This method takes one message, and not a list.")
                              : QObject::tr("The message is not JSON."));
    }
    Result<> encoded;
    for (const Value& message : list->items()) {
        encoded = encoded ? encode_one(to_json(message).toStdString(), frames) : encoded;
    }
    return encoded;
}

Result<> GrpcMethod::encode_one(std::string_view json, std::string& frames) const {
    static thread_local std::string message;
    message.clear();
    const auto status = pb::util::JsonToBinaryString(types_->resolver.get(), input_url_,
                                                     {json.data(), json.size()}, &message);
    if (!status.ok()) {
        // The library quotes the value, which may be private.
        static const QRegularExpression value(R"(value .* for type (TYPE_)?)",
                                              QRegularExpression::DotMatchesEverythingOption);
        return bad_input(QObject::tr("The message is no %1. %2")
                             .arg(QString::fromStdString(method_->input_type()->full_name()),
                                  QString::fromStdString(status.message().ToString())
                                      .replace(value, "value for type ")
                                      .replace(": invalid value for type oneof",
                                               QObject::tr("It sets two fields of one oneof."))
                                      .section('\n', 0, 0)
                                      .left(200)));
    }
    append_grpc_frame(frames, message);
    return {};
}

bool GrpcMethod::decode(std::string_view message, std::string& json) const {
    // The conversion alone would pass over bytes that are no message.
    const std::unique_ptr<pb::Message> parsed(types_->factory.GetPrototype(method_->output_type())->New());
    pb::util::JsonPrintOptions options;
    options.always_print_primitive_fields = true;
    json.clear();
    return parsed->ParseFromArray(message.data(), static_cast<int>(message.size())) &&
           pb::util::BinaryToJsonString(types_->resolver.get(), output_url_, std::string(message), &json,
                                        options)
               .ok();
}

QString GrpcMethod::path_in_reply(const QString& path) const {
    QString spelt = path;
    for (const pb::Descriptor* type : types_within(method_->output_type())) {
        for (int i = 0; i < type->field_count(); ++i) {
            if (const QString name = QString::fromStdString(type->field(i)->name()); spelt.contains(name)) {
                spelt.replace(QRegularExpression(R"((?<=\.|^))" + name + R"(\b)"),
                              QString::fromStdString(type->field(i)->json_name()));
            }
        }
    }
    return spelt;
}

QString GrpcMethod::example() const {
    std::vector<const pb::Descriptor*> outer;
    int fields_left = 200;
    const Value message = example_of(method_->input_type(), outer, fields_left);
    return to_json(takes_stream() ? Value::List{message} : message, JsonLayout::Indented);
}

Result<GrpcSchema> GrpcSchema::of(const QByteArray& descriptor_set) {
    // Otherwise the library prints a line for each text of a server's that is not UTF-8.
    static const pb::LogSilencer quiet;
    pb::FileDescriptorSet set;
    if (!set.ParseFromArray(descriptor_set.constData(), static_cast<int>(descriptor_set.size())) ||
        set.file().empty()) {
        return bad_input(
            QObject::tr("This is no descriptor set. Give a file whose name ends in .proto, or one "
                        "made by protoc --include_imports --descriptor_set_out."));
    }
    const auto types = std::make_shared<ProtobufTypes>();
    types->pool.AllowUnknownDependencies();
    for (const pb::FileDescriptorProto& file : set.file()) {
        types->given.Add(file);
    }
    for (const pb::FileDescriptorProto& written : set.file()) {
        const pb::FileDescriptor* file = types->pool.FindFileByName(written.name());
        if (file == nullptr) {
            return bad_input(types->first_error.isEmpty()
                                 ? QObject::tr("%1 defines a name that another file has too.")
                                       .arg(QString::fromStdString(written.name()))
                                 : types->first_error);
        }
        for (int i = 0; i < file->dependency_count(); ++i) {
            if (file->dependency(i)->is_placeholder()) {
                types->missing_imports << QString::fromStdString(file->dependency(i)->name());
            }
        }
        for (int i = 0; i < file->service_count(); ++i) {
            const pb::ServiceDescriptor* service = file->service(i);
            for (int j = 0; j < service->method_count(); ++j) {
                types->methods[QString::fromStdString(service->full_name() + '/' +
                                                      service->method(j)->name())] = service->method(j);
            }
        }
    }
    types->missing_imports.removeDuplicates();
    GrpcSchema schema;
    schema.types_ = types;
    return schema;
}

QStringList GrpcSchema::methods() const {
    QStringList names;
    std::ranges::copy(std::views::keys(types_->methods), std::back_inserter(names));
    return names;
}

Result<GrpcMethod> GrpcSchema::method(const QString& name) const {
    const auto found = types_->methods.find(name);
    if (found == types_->methods.end()) {
        const QStringList own = methods().filter(name.section('/', 0, 0) + '/');
        return bad_input(
            QObject::tr("There is no method \"%1\". There are: %2.")
                .arg(name.left(200), types_->methods.empty()
                                         ? QObject::tr("none")
                                         : (own.isEmpty() ? methods() : own).join(", ").left(600)));
    }
    for (const pb::Descriptor* root : {found->second->input_type(), found->second->output_type()}) {
        for (const pb::Descriptor* type : types_within(root)) {
            if (type->is_placeholder()) {
                return bad_input(
                    QObject::tr("The type %1 is not defined.")
                        .arg(QString::fromStdString(type->full_name())) +
                    (types_->missing_imports.isEmpty()
                         ? QString()
                         : QObject::tr(
                               R"( These imports were not found: %1. Name their folder in "import_paths".)")
                               .arg(types_->missing_imports.join(", ").left(600))));
            }
        }
    }
    return GrpcMethod(types_, found->second);
}

} // namespace kneepoint
