#pragma once

#include "app/cli/command.h"
#include "core/cluster/broker.h"

namespace kneepoint {

/// `--nats`, and the flags for its credentials and TLS.
class NatsFlags {
public:
    void declare(Arguments& arguments, const char* help) {
        arguments.text("--nats", "URL", url_, help);
        arguments.text("--nats-token-file", "FILE", token_file_,
                       "A file with the NATS token (the environment variable KNEEPOINT_NATS_TOKEN)");
        arguments.text("--nats-creds", "FILE", credentials_,
                       "A NATS credentials file, with a JWT and its key");
        arguments.text("--nats-ca", "FILE", ca_, "Speak TLS to NATS, and trust this PEM authority");
        arguments.text("--nats-cert", "FILE", cert_, "A PEM client certificate for NATS");
        arguments.text("--nats-key", "FILE", key_, "Its key, unless that is in the same file");
    }

    /// Nothing without `--nats`.
    std::optional<NatsOptions> options() const {
        return url_ ? std::optional(NatsOptions{*url_, token_file_.value_or(""), credentials_.value_or(""),
                                                ca_.value_or(""), cert_.value_or(""), key_.value_or("")})
                    : std::nullopt;
    }

private:
    std::optional<QString> url_;
    std::optional<QString> token_file_;
    std::optional<QString> credentials_;
    std::optional<QString> ca_;
    std::optional<QString> cert_;
    std::optional<QString> key_;
};

} // namespace kneepoint
