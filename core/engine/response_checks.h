#pragma once

#include "core/engine/check_outcome.h"
#include "core/engine/exchange_parts.h"
#include "core/engine/selector.h"
#include "core/engine/session.h"
#include "core/plan/text_template.h"

namespace kneepoint {

/// One step's checks and extractors.
class ResponseChecks {
public:
    struct Received {
        int status = 0;
        const Response& response;
        double latency_ms = 0;
        const MessageParts& sent;
        const std::vector<Hop>& hops;
    };

    /// The extracted names must be among `scope.varying`, and become given. Where the VU `continues` after a
    /// failure, the extractors run whatever the status.
    static Result<ResponseChecks> compile(const Request& request, bool continues, Scope& scope);

    Response::Keep needs() const { return needs_; }
    /// Whether an extractor searches the request or its redirects.
    bool reads_exchange() const { return reads_exchange_; }
    /// Runs the extractors and the checks. Extracted values go into `session` even if a check on the body
    /// fails.
    CheckOutcome apply(const Received& received, Session& session, Random& choices,
                       const TemplateContext& context) const;
    /// Only the checks on the body, for a response that is kept whole and is not compressed.
    CheckOutcome check(const Response& response, const TemplateContext& context) const;
    NamedTexts extracted(const Session& session) const;

private:
    struct CompiledExtractor {
        Extractor extractor;
        Selector selector;
        std::size_t value = 0;
        /// The value, or the part, that it searches, in place of the body.
        std::variant<std::monostate, std::size_t, ExchangePart> source;
    };

    struct Check {
        enum class Kind { Contains, Lacks, Matches, Has, Equals, HeaderContains };

        Kind kind;
        /// The selector and the text as written in the plan, with their placeholders unfilled.
        QString where;
        QString written;
        TextTemplate text;
        Selector selector;
    };

    Result<> add_check(Check::Kind kind, const Extractor& selector, const QString& text, const Scope& scope);
    static CheckOutcome run(const Check& check, Content& content, const Response& response,
                            const TemplateContext& context);
    static bool find_matches(const CompiledExtractor& each, const Received& received, Content& body,
                             const Session& session, Matches& found);
    CheckOutcome extract(const Received& received, Content& content, Session& session, Random& choices) const;
    CheckOutcome check_status(int status) const;

    std::vector<int> statuses_;
    std::optional<double> max_ms_;
    std::vector<Check> checks_;
    std::vector<CompiledExtractor> extractors_;
    bool extracts_from_errors_ = false;
    bool reads_exchange_ = false;
    Response::Keep needs_ = Response::Keep::Nothing;
};

} // namespace kneepoint
