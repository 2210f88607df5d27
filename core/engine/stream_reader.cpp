#include "core/engine/stream_reader.h"

#include "core/net/connection.h"
#include "core/protocols/sse/event_parser.h"

namespace kneepoint {

void StreamReader::attach(const StreamContext& context, Exchange& exchange, Response& response) {
    place_ = {&context, &exchange, &response};
    exchange.reader = this;
}

void StreamReader::expect(const CompiledStream* stream, std::size_t step, Nanos began) {
    place_.step = step;
    place_.began = began;
    place_.is_success = false;
    reading_ = stream == nullptr ? nullptr
               : stream->grpc    ? make_grpc_reading(place_, *stream)
                                 : make_event_reading(place_, stream);
}

void StreamReader::begin(int status, std::string_view line) {
    place_.is_success = status / 100 == 2;
    place_.is_packed = false;
    place_.response->begin(status, line);
}

void StreamReader::header(std::string_view name, std::string_view value) {
    place_.response->header(name, value);
    if (!reading_ && place_.is_success && announces_events(name, value)) {
        reading_ = make_event_reading(place_, nullptr);
    } else if (is_word(name, "Content-Encoding") && !is_word(value, "identity")) {
        place_.is_packed = true;
    }
    if (reading_) {
        reading_->header(name, value);
    }
}

bool StreamReader::data(std::string_view bytes) {
    return reading_ ? reading_->data(bytes) : place_.response->data(bytes);
}

void StreamReader::end() {
    if (reading_) {
        reading_->end();
    }
}

CheckOutcome StreamReader::conclusion() const {
    return reading_ && place_.is_success ? reading_->conclusion() : CheckOutcome();
}

void StreamReader::stop_waiting() {
    if (reading_) {
        reading_->stop_waiting();
    }
}

void StreamReader::record(std::optional<Cause> failure, Nanos ended) {
    if (const auto reading = std::exchange(reading_, nullptr)) {
        reading->record(failure, ended);
    }
}

} // namespace kneepoint
