#pragma once

#include "app/cli/command.h"
#include "core/cluster/bus.h"

namespace kneepoint {

/// `--nats`, and the flags for its credentials and TLS.
class NatsFlags {
public:
    void declare(Arguments& arguments, const char* help) {
        arguments.text("--nats", "URL", url_, help);
        arguments.text("--nats-creds", "FILE", credentials_,
                       "A NATS credentials file. A password or token goes in the URL");
        arguments.text("--nats-ca", "FILE", ca_, "Speak TLS to NATS, and trust this PEM authority");
        arguments.text("--nats-cert", "FILE", cert_, "A PEM client certificate for NATS");
        arguments.text("--nats-key", "FILE", key_, "Its key, unless that is in the same file");
    }

    /// Nothing without `--nats`.
    std::optional<NatsOptions> options() const {
        return url_ ? std::optional(NatsOptions{*url_, credentials_.value_or(""), ca_.value_or(""),
                                                cert_.value_or(""), key_.value_or("")})
                    : std::nullopt;
    }

private:
    std::optional<QString> url_;
    std::optional<QString> credentials_;
    std::optional<QString> ca_;
    std::optional<QString> cert_;
    std::optional<QString> key_;
};

} // namespace kneepoint
