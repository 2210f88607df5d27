#pragma once

#include "core/base/json_path.h"
#include "core/engine/pattern.h"
#include "core/engine/session.h"
#include "core/metrics/cause.h"
#include "core/plan/text_template.h"

namespace kneepoint {

struct CheckOutcome {
    std::optional<Cause> failure;
    /// Which check failed.
    QString reason;
};

/// One step's checks and extractors.
class ResponseChecks {
public:
    /// Adds the extracted names to `scope`. New ones are numbered from `value_count`, which is advanced.
    static Result<ResponseChecks> compile(const Request& request, Scope& scope, std::size_t& value_count);

    Response::Keep needs() const { return needs_; }
    /// Runs the extractors and the checks. Extracted values go into `session` even if a check on the body
    /// fails.
    CheckOutcome apply(int status, const Response& response, Session& session,
                       const TemplateContext& context) const;
    NamedTexts extracted(const Session& session) const;

private:
    class Content;

    struct CompiledExtractor {
        Extractor extractor;
        std::size_t index = 0;
        JsonPath path;
        Pattern pattern;
    };

    struct Check {
        enum class Kind { Contains, Lacks, Matches, Json };

        Kind kind;
        /// The check as written in the plan, with its placeholders unfilled.
        QString label;
        TextTemplate text;
        JsonPath path;
        Pattern pattern;
    };

    static CheckOutcome run(const Check& check, Content& content, const TemplateContext& context);
    CheckOutcome extract(const Response& response, Content& content, Session& session) const;

    std::vector<int> statuses_;
    std::vector<Check> checks_;
    std::vector<CompiledExtractor> extractors_;
    Response::Keep needs_ = Response::Keep::Nothing;
};

} // namespace kneepoint
