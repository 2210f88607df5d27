#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <memory>
#include <string_view>

namespace google::protobuf {
class MethodDescriptor;
} // namespace google::protobuf

namespace kneepoint {

struct ProtobufTypes;

/// One method of a service. It turns messages from JSON into bytes and back, on any thread.
class GrpcMethod {
public:
    GrpcMethod(std::shared_ptr<const ProtobufTypes> types, const google::protobuf::MethodDescriptor* method);

    bool takes_stream() const;
    bool gives_stream() const;

    /// Adds the framed message to `frames`. A method that takes a stream also takes a list of messages.
    Result<> encode(std::string_view json, std::string& frames) const;
    /// Fields at their default are given too. False if the bytes are not a reply of this method.
    bool decode(std::string_view message, std::string& json) const;
    /// A JSON path into a reply, with each field's name as JSON has it: `$.userId` for `$.user_id`.
    QString path_in_reply(const QString& path) const;
    /// A message with every field, to be filled in.
    QString example() const;

private:
    Result<> encode_one(std::string_view json, std::string& frames) const;

    std::shared_ptr<const ProtobufTypes> types_;
    const google::protobuf::MethodDescriptor* method_;
    std::string input_url_;
    std::string output_url_;
};

/// The services and messages of some .proto files.
class GrpcSchema {
public:
    /// From a serialised `FileDescriptorSet`.
    static Result<GrpcSchema> of(const QByteArray& descriptor_set);

    /// Each as `package.Service/Method`.
    QStringList methods() const;
    Result<GrpcMethod> method(const QString& name) const;

private:
    std::shared_ptr<const ProtobufTypes> types_;
};

} // namespace kneepoint
