#pragma once

#include "core/plan/request.h"

namespace kneepoint {

/// Whether the file is read as text, with its imports. Any other is taken for a descriptor set.
bool is_proto_source(const QString& path);

/// The file and all that it imports, as a serialised `FileDescriptorSet`. Imports are looked for in
/// `import_paths`, and then in the file's folder and those above it. One that is not found is left out, since
/// many only define options.
Result<QByteArray> read_descriptor_set(const GrpcOptions& options);

} // namespace kneepoint
