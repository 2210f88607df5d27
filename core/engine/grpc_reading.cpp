#include "core/engine/stream_reading.h"
#include "core/plan/masking.h"
#include "core/protocols/grpc/framing.h"

namespace kneepoint {
namespace {

class GrpcReading final : public StreamReading {
public:
    GrpcReading(const StreamPlace& place, const CompiledStream& stream)
        : StreamReading(place, &stream), method_(*stream.grpc) {}

    void header(std::string_view name, std::string_view value) override {
        if (name == "content-type") {
            is_grpc_ = value.starts_with("application/grpc");
        } else if (name == "grpc-status") {
            status_ = grpc_status_of(value);
        } else if (name == "grpc-message") {
            status_message_ = QByteArrayView(value).toByteArray();
        }
    }

    bool data(std::string_view bytes) override {
        if (!is_grpc_) {
            return place_.response->data(bytes);
        }
        const auto progress = frames_.feed(bytes, [this](std::string_view message) { return take(message); });
        if (progress == GrpcFrames::Progress::TooLarge) {
            fault_ = {Cause::Unchecked,
                      QObject::tr("A message is larger than %1 MB.").arg(GrpcFrames::message_limit >> 20)};
        } else if (progress == GrpcFrames::Progress::Compressed) {
            fault_ = {Cause::Stream,
                      QObject::tr("A message is compressed, though the call did not offer that.")};
        }
        return progress == GrpcFrames::Progress::NeedsMore;
    }

    void end() override {
        if (is_grpc_ && method_.gives_stream() && keeps_body()) {
            end_items();
        }
    }

    CheckOutcome conclusion() const override {
        if (fault_.failure || (is_complete_ && !status_)) {
            return fault_;
        }
        if (!status_) {
            return {Cause::Stream, is_grpc_ ? QObject::tr("The call ended with no status.")
                                            : QObject::tr("The response is not gRPC.")};
        }
        const std::vector<int>& expected = stream_->grpc_statuses;
        if (expected.empty() ? status_ != 0 : std::ranges::count(expected, *status_) == 0) {
            return status_ == 0
                       ? CheckOutcome{Cause::Check, QObject::tr("The status 0 is not one that was expected.")}
                       : CheckOutcome{
                             grpc_cause(*status_),
                             {},
                             masked(QUrl::fromPercentEncoding(status_message_.left(2000)).simplified(), {})
                                 .left(200)};
        }
        if (status_ == 0 &&
            (frames_.is_within_message() || (method_.gives_stream() ? lacks_its_end() : events_ != 1))) {
            return {Cause::Stream, events_ > 1 && !method_.gives_stream()
                                       ? QObject::tr("The call gave more than one reply.")
                                       : QObject::tr("The call ended early.")};
        }
        return {};
    }

    void record(std::optional<Cause> failure, Nanos ended) override {
        if (method_.gives_stream()) {
            StreamReading::record(failure, ended);
        }
    }

private:
    bool take(std::string_view message) {
        static thread_local std::string json;
        json.clear();
        if ((keeps_body() || !options().until.isEmpty()) && !method_.decode(message, json)) {
            fault_ = {Cause::Stream, QObject::tr("A reply is not of the method's type.")};
            return false;
        }
        if (!method_.gives_stream()) {
            ++events_;
            return place_.response->data(json);
        }
        const bool is_last = count_event(json, json);
        time_event(now());
        if (keeps_body()) {
            keep_item(json);
        }
        return !is_last;
    }

    const GrpcMethod& method_;
    GrpcFrames frames_;
    bool is_grpc_ = false;
    std::optional<int> status_;
    QByteArray status_message_;
};

} // namespace

std::unique_ptr<StreamReading> make_grpc_reading(const StreamPlace& place, const CompiledStream& stream) {
    return std::make_unique<GrpcReading>(place, stream);
}

} // namespace kneepoint
