#pragma once

#include "core/base/node_id.h"

#include <QString>

#include <tl/expected.hpp>

namespace kneepoint {

/// Why something could not be done, in words that tell a person what to change and where.
struct Error {
    enum class Kind { BadInput, CannotRun };

    Kind kind = Kind::BadInput;
    QString message;
    /// The plan key at fault, such as `requests[0].url`. The window shows the message beside that field.
    QString field;
    /// The step, scenario or set-up that has the key.
    NodeId node = NodeId::None;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> bad_input(QString message, QString field = {}) {
    return tl::unexpected(Error{Error::Kind::BadInput, std::move(message), std::move(field)});
}

inline tl::unexpected<Error> cannot_run(QString message, QString field = {}) {
    return tl::unexpected(Error{Error::Kind::CannotRun, std::move(message), std::move(field)});
}

template <typename T>
tl::unexpected<Error> failure_of(const Result<T>& result) {
    return tl::unexpected(result.error());
}

/// The result, with any error laid at this key of the plan.
template <typename T>
Result<T> at_field(Result<T> result, const char* field) {
    return result.map_error([&](const Error& error) { return Error{error.kind, error.message, field}; });
}

} // namespace kneepoint
