#include "core/protocols/sse/chat_completion.h"

#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

std::optional<QString> error_in(const EventParser::Event& event) {
    const bool is_named_so = event.name == "error";
    if (!is_named_so && event.data.find("\"error\"") == std::string_view::npos) {
        return std::nullopt;
    }
    const Value json = parse_json_value(QByteArrayView(event.data).toByteArray()).value_or(Value());
    const Value& error = json["error"];
    // Many servers send "error": null, or false, with each good event.
    const bool has_error =
        !error.members().empty() || error == Value(true) || (error.is_text() && !error.text().isEmpty());
    return is_named_so || has_error || json["object"] == Value("error")
               ? std::optional(error["message"].is_text() ? error["message"].text() : text_from(event.data))
               : std::nullopt;
}

ChatCompletion::Chunk ChatCompletion::take(std::string_view data) {
    if (QByteArrayView(data).trimmed() == "[DONE]") {
        is_done_ = true;
        return Chunk::Other;
    }
    const auto json = parse_json_value(QByteArrayView(data).toByteArray());
    if (!json) {
        return data.empty() ? Chunk::Other : Chunk::NotJson;
    }
    usage_ = (*json)["usage"].is_object() ? (*json)["usage"] : usage_;
    bool has_tokens = false;
    for (const Value& choice : (*json)["choices"].items()) {
        const Value& delta = choice["delta"];
        const QString text = delta["content"].text_or_empty() + choice["text"].text_or_empty();
        // The first chunk often has only the role, long before any token.
        const QString reasoning =
            delta["reasoning"].text_or_empty() + delta["reasoning_content"].text_or_empty();
        const QString all = text + reasoning + delta["refusal"].text_or_empty() +
                            (delta["tool_calls"].items().empty() ? QString() : delta["tool_calls"].text());
        has_tokens = has_tokens || !all.isEmpty();
        has_reasoning_ = has_reasoning_ || !reasoning.isEmpty();
        bytes_ += all.toUtf8().size();
        choices_ = std::max(choices_, count_in(choice["index"]).value_or(0) + 1);
        if (keeps_text_ && choice["index"].number().value_or(0) == 0 && text_.size() < Response::body_limit) {
            text_ += text;
        }
        finish_reason_ = choice["finish_reason"].is_text() ? choice["finish_reason"].text() : finish_reason_;
    }
    chunks_ += has_tokens ? 1 : 0;
    return has_tokens ? Chunk::Tokens : Chunk::Other;
}

std::int64_t ChatCompletion::tokens_in_turn() const {
    const std::int64_t hidden =
        has_reasoning_ ? 0 : count_in(usage_["completion_tokens_details"]["reasoning_tokens"]).value_or(0);
    const std::int64_t counted = output_tokens().value_or(chunks_) - hidden;
    // A token has a byte or more, so a larger count includes some that were never sent.
    return std::max<std::int64_t>(1, (counted > bytes_ ? chunks_ : counted) / choices_);
}

bool ChatCompletion::was_abandoned() const {
    return finish_reason_ == "error" || finish_reason_ == "abort";
}

std::optional<std::int64_t> ChatCompletion::count_in(const Value& number) {
    constexpr double most = 1e9;
    const double count = number.number().value_or(-1);
    return count >= 0 && count <= most ? std::optional(static_cast<std::int64_t>(count)) : std::nullopt;
}

Value ChatCompletion::whole() const {
    return Value::Object{{"text", text_}, {"finish_reason", finish_reason_}, {"usage", usage_}};
}

} // namespace kneepoint
