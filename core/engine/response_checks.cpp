#include "core/engine/response_checks.h"

#include "core/base/json_parser.h"
#include "core/protocols/http/body_decoding.h"

namespace kneepoint {
namespace {

bool has_value(const Value* actual, const QString& wanted) {
    if (actual == nullptr || actual->is_text()) {
        return actual != nullptr && actual->text() == wanted;
    }
    const std::optional<Value> parsed = parse_json_value(wanted.toUtf8());
    return parsed && is_same_json(*actual, *parsed);
}

CheckOutcome gave_up_on(const QString& pattern) {
    return {Cause::Unchecked,
            QObject::tr("Kneepoint gave up on the pattern %1, which takes too many steps on this response. "
                        "Avoid repeating a group: write (?s).* for (.|\\n)*.")
                .arg(pattern)};
}

CheckOutcome failed(const QString& reason) {
    return {Cause::Check, reason};
}

} // namespace

/// The response body in UTF-8, converted to text and to JSON on first use.
class ResponseChecks::Content {
public:
    explicit Content(QByteArray bytes) : bytes_(std::move(bytes)) {}

    const QByteArray& bytes() const { return bytes_; }
    const QString& text() { return text_ ? *text_ : text_.emplace(QString::fromUtf8(bytes_)); }

    const Value* at(const JsonPath& path) {
        if (!std::exchange(is_parsed_, true)) {
            json_ = parse_json_value(bytes_);
        }
        return json_ ? path.value_in(*json_) : nullptr;
    }

private:
    QByteArray bytes_;
    std::optional<QString> text_;
    std::optional<Value> json_;
    bool is_parsed_ = false;
};

Result<ResponseChecks> ResponseChecks::compile(const Request& request, Scope& scope,
                                               std::size_t& value_count) {
    using Keep = Response::Keep;
    const Expect& expect = request.expect;
    ResponseChecks checks;
    checks.statuses_ = expect.status;
    checks.needs_ = expect.reads_body() ? Keep::All : expect.status.empty() ? Keep::Nothing : Keep::Headers;
    for (const Extractor& extractor : request.extract) {
        const auto [entry, is_new] = scope.varying.emplace(extractor.name, value_count);
        value_count += is_new ? 1 : 0;
        checks.extractors_.push_back({extractor, entry->second,
                                      JsonPath::parse(extractor.expression).value_or(JsonPath()),
                                      Pattern(extractor.expression)});
        checks.needs_ =
            std::max(checks.needs_, extractor.kind == Extractor::Kind::Header ? Keep::Headers : Keep::All);
    }
    Result<> compiled;
    const auto add = [&](Check::Kind kind, const QString& text, const QString& path = {}) {
        compiled = compiled.and_then([&] { return TextTemplate::compile(text, Syntax::Plain, scope); })
                       .map([&](const TextTemplate& wanted) {
                           checks.checks_.push_back({kind, path.isEmpty() ? text : path + " = " + text,
                                                     wanted, JsonPath::parse(path).value_or(JsonPath())});
                       });
    };
    for (const QString& text : expect.contains) {
        add(Check::Kind::Contains, text);
    }
    for (const QString& text : expect.lacks) {
        add(Check::Kind::Lacks, text);
    }
    for (const auto& [path, text] : expect.json) {
        add(Check::Kind::Json, text, path);
    }
    for (const QString& pattern : expect.matches) {
        checks.checks_.push_back(
            {.kind = Check::Kind::Matches, .label = pattern, .pattern = Pattern(pattern)});
    }
    if (!compiled) {
        return bad_input(compiled.error().message, "expect");
    }
    return checks;
}

CheckOutcome ResponseChecks::run(const Check& check, Content& content, const TemplateContext& context) {
    const QString wanted = *check.text.fill(context);
    switch (check.kind) {
    case Check::Kind::Contains:
        return content.bytes().contains(wanted.toUtf8())
                   ? CheckOutcome()
                   : failed(QObject::tr("The response does not contain \"%1\".").arg(check.label));
    case Check::Kind::Lacks:
        return content.bytes().contains(wanted.toUtf8())
                   ? failed(QObject::tr("The response contains \"%1\".").arg(check.label))
                   : CheckOutcome();
    case Check::Kind::Json:
        return has_value(content.at(check.path), wanted)
                   ? CheckOutcome()
                   : failed(QObject::tr("The response does not have %1.").arg(check.label));
    case Check::Kind::Matches:
        break;
    }
    const QRegularExpressionMatch match = check.pattern.match(content.text());
    return match.hasMatch()  ? CheckOutcome()
           : match.isValid() ? failed(QObject::tr("The response does not match %1.").arg(check.label))
                             : gave_up_on(check.label);
}

CheckOutcome ResponseChecks::extract(const Response& response, Content& content, Session& session) const {
    CheckOutcome first;
    for (const auto& [extractor, index, path, pattern] : extractors_) {
        std::optional<Value> value;
        if (extractor.kind == Extractor::Kind::Json) {
            if (const Value* found = content.at(path)) {
                value = *found;
            }
        } else if (extractor.kind == Extractor::Kind::Header) {
            if (const auto header = response.header(extractor.expression.toLatin1())) {
                value = QString::fromUtf8(*header);
            }
        } else if (const auto match = pattern.match(content.text()); match.hasMatch()) {
            value = pattern.captured(match);
        } else if (!match.isValid() && !first.failure) {
            first = gave_up_on(extractor.expression);
        }
        if (!value && !extractor.fallback && !first.failure) {
            first = failed(QObject::tr("The response has nothing for %1 at %2.")
                               .arg(extractor.name, extractor.expression));
        }
        session.values[index] = value ? std::move(*value) : extractor.fallback.value_or(QString());
    }
    return first;
}

CheckOutcome ResponseChecks::apply(int status, const Response& response, Session& session,
                                   const TemplateContext& context) const {
    const bool as_expected = statuses_.empty() ? status < 400 : std::ranges::count(statuses_, status) > 0;
    if (!as_expected && status >= 400) {
        return {http_cause(status)};
    }
    if (needs_ == Response::Keep::Nothing) {
        return {};
    }
    if (!as_expected) {
        return failed(QObject::tr("The status %1 is not one that was expected.").arg(status));
    }
    if (response.ran_out_of_memory) {
        return {Cause::Unchecked, QObject::tr("The responses that were being kept for checks took more than "
                                              "%1 MB together. Check smaller responses, or fewer at once.")
                                      .arg(ResponseMemory::limit_bytes >> 20)};
    }
    const auto body = needs_ == Response::Keep::All ? decoded_body(response) : QByteArray();
    if (!body) {
        return {body.error().is_damaged ? Cause::Check : Cause::Unchecked, body.error().reason};
    }
    Content content(*body);
    CheckOutcome outcome = extract(response, content, session);
    // A failed check explains a missing value, and stands even if another could not be carried out.
    for (const Check& check : checks_) {
        CheckOutcome own = run(check, content, context);
        if (own.failure == Cause::Check) {
            return own;
        }
        outcome = outcome.failure ? outcome : own;
    }
    return outcome;
}

NamedTexts ResponseChecks::extracted(const Session& session) const {
    NamedTexts all;
    std::ranges::transform(extractors_, std::back_inserter(all), [&](const CompiledExtractor& each) {
        return std::pair(each.extractor.name, session.values[each.index].text());
    });
    return all;
}

} // namespace kneepoint
