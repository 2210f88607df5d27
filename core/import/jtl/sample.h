#pragma once

#include "core/base/result.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace kneepoint::jtl {

/// What JMeter wrote of one sample. A field that the file lacks is empty.
struct Fields {
    std::string_view stamp, elapsed, label, code, message, thread, success, failure, group_threads,
        all_threads, first_byte, idle, connect, host, count, bytes_in, bytes_out, url, data_type;
    /// The file shows that no HTTP sampler made this sample.
    bool is_not_http = false;
};

struct FieldName {
    std::string_view Fields::*field;
    /// The CSV column's name, in lower case.
    const char* column;
    /// The XML attribute. Empty if XML uses an element instead.
    const char* attribute;
};

constexpr std::array<FieldName, 19> field_names{{{&Fields::stamp, "timestamp", "ts"},
                                                 {&Fields::elapsed, "elapsed", "t"},
                                                 {&Fields::label, "label", "lb"},
                                                 {&Fields::code, "responsecode", "rc"},
                                                 {&Fields::message, "responsemessage", "rm"},
                                                 {&Fields::thread, "threadname", "tn"},
                                                 {&Fields::success, "success", "s"},
                                                 {&Fields::failure, "failuremessage", ""},
                                                 {&Fields::group_threads, "grpthreads", "ng"},
                                                 {&Fields::all_threads, "allthreads", "na"},
                                                 {&Fields::first_byte, "latency", "lt"},
                                                 {&Fields::idle, "idletime", "it"},
                                                 {&Fields::connect, "connect", "ct"},
                                                 {&Fields::host, "hostname", "hn"},
                                                 {&Fields::count, "samplecount", "sc"},
                                                 {&Fields::bytes_in, "bytes", "by"},
                                                 {&Fields::bytes_out, "sentbytes", "sby"},
                                                 {&Fields::url, "url", ""},
                                                 {&Fields::data_type, "datatype", "dt"}}};

enum class Kind {
    Request,
    /// A Transaction Controller's sum, which JMeter marks with a message when the transaction is complete.
    Transaction,
    /// Has neither a message nor a URL. That is how a transaction looks if its thread was stopped within it,
    /// but also a sampler of another protocol.
    Unmarked
};

inline Kind kind_of(const Fields& fields) {
    return fields.message.starts_with("Number of samples in transaction") ? Kind::Transaction
           : fields.message.empty() && fields.is_not_http                 ? Kind::Unmarked
                                                                          : Kind::Request;
}

/// A sample's fields with their numbers parsed. It must not outlive the `Fields`.
struct Sample {
    const Fields& text;
    /// Since 1970.
    std::int64_t stamp_ms = 0;
    std::int64_t elapsed_ms = 0;
    /// The pauses within a transaction, which are no part of `elapsed_ms`.
    std::int64_t idle_ms = 0;
    // These are 0 where the file does not say.
    std::int64_t first_byte_ms = 0;
    std::int64_t connect_ms = 0;
    std::int64_t threads = 0;
    bool ok = false;
};

} // namespace kneepoint::jtl
