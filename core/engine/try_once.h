#pragma once

#include "core/engine/script.h"
#include "core/http/answer_copy.h"

namespace kneepoint {

struct Answer {
    int status = 0;
    /// From the start of connecting to the last byte.
    double time_ms = 0;
    AnswerCopy content;
};

/// Sends one of the plan's requests once, just as a run would, and blocks until it is answered.
Result<Answer> try_once(const Plan& plan, std::size_t request, const QProcessEnvironment& environment,
                        const StopFlag& stop);

/// "HTTP/1.1 200 OK · 21.3 ms · 3 bytes"
QString describe(const Answer& answer);
/// The headers, an empty line and the body, with no control characters from the server.
QString text_of(const Answer& answer);

} // namespace kneepoint
