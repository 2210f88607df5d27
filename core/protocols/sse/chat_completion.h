#pragma once

#include "core/base/value.h"
#include "core/protocols/sse/event_parser.h"

namespace kneepoint {

/// What an event says that went wrong: it is called `error`, or its JSON has such a member.
std::optional<QString> error_in(const EventParser::Event& event);

/// Gathers an OpenAI-compatible stream of a chat's or a text's completion.
class ChatCompletion {
public:
    enum class Chunk { Tokens, Other, NotJson };

    /// `keeps_text` is for `whole`.
    explicit ChatCompletion(bool keeps_text) : keeps_text_(keeps_text) {}

    Chunk take(std::string_view data);

    /// The server has said that the answer is complete.
    bool has_ended() const { return is_done_ || !finish_reason_.isEmpty(); }
    /// It has said so with a reason such as `abort`.
    bool was_abandoned() const;
    std::int64_t chunks() const { return chunks_; }
    /// Those of one choice that were streamed, and so were made one after another between the first chunk and
    /// the last.
    std::int64_t tokens_in_turn() const;
    // By the server's own count, if it gave one.
    std::optional<std::int64_t> output_tokens() const { return count_in(usage_["completion_tokens"]); }
    std::optional<std::int64_t> prompt_tokens() const { return count_in(usage_["prompt_tokens"]); }
    std::optional<std::int64_t> cached_tokens() const {
        return count_in(usage_["prompt_tokens_details"]["cached_tokens"]);
    }

    /// For checks and extractors: the `text` of the first choice, its `finish_reason`, and the `usage`.
    Value whole() const;

private:
    static std::optional<std::int64_t> count_in(const Value& number);

    bool keeps_text_;
    QString text_;
    QString finish_reason_;
    Value usage_;
    std::int64_t chunks_ = 0;
    std::int64_t choices_ = 1;
    /// Of all that was streamed as tokens.
    std::int64_t bytes_ = 0;
    bool has_reasoning_ = false;
    bool is_done_ = false;
};

} // namespace kneepoint
