#include "core/engine/response_checks.h"

#include "core/base/format.h"
#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/plan/masking.h"
#include "core/plan/secret_finder.h"
#include "core/protocols/http/body_decoding.h"

namespace kneepoint {
namespace {

bool has_value(const Value& actual, const QString& wanted) {
    if (actual.is_text()) {
        return actual.text() == wanted;
    }
    const std::optional<Value> parsed = parse_json_value(wanted.toUtf8());
    return parsed && is_same_json(actual, *parsed);
}

CheckOutcome gave_up_on(const QString& expression) {
    return {Cause::Unchecked,
            QObject::tr("Kneepoint gave up on %1, which takes too many steps on this response. "
                        "In a pattern, avoid repeating a group: write (?s).* for (.|\\n)*.")
                .arg(expression)};
}

CheckOutcome failed(const QString& reason, const QString& actual = {}) {
    return {Cause::Check, reason, actual};
}

QString shown(const QString& where, const Value& value) {
    constexpr qsizetype longest = 200;
    const QString text = masked(to_json(value).left(10 * longest), {});
    return is_secret(where, value.text()) ? mask : text.size() > longest ? text.left(longest) + "…" : text;
}

/// False if there is no such match.
bool take_match(const Extractor& extractor, const Matches& found, Random& choices,
                std::optional<Value>& value) {
    using Match = Extractor::Match;
    if (found.size() == 0 ||
        (extractor.match == Match::Numbered && std::cmp_less(found.size(), extractor.number))) {
        return false;
    }
    const std::size_t index = extractor.match == Match::Last       ? found.size() - 1
                              : extractor.match == Match::Random   ? choices.below(found.size())
                              : extractor.match == Match::Numbered ? extractor.number - 1
                                                                   : 0;
    if (extractor.match == Match::All) {
        value = found.all();
    } else if (const auto text = found.plain_text(index)) {
        set_text(value, *text);
    } else {
        value = found.at(index);
    }
    return true;
}

/// The usual way for a check to pass, which needs no `Value`.
bool has_bytes(const Matches& found, std::string_view wanted, bool as_part) {
    for (std::size_t i = 0; i < found.texts.size(); ++i) {
        const auto plain = found.plain_text(i);
        const std::string_view text = plain.value_or(found.texts[i]);
        const bool is_escaped = !plain && text.starts_with('"');
        if (!is_escaped && (as_part ? text.find(wanted) != std::string_view::npos : text == wanted)) {
            return true;
        }
    }
    return false;
}

} // namespace

Result<> ResponseChecks::add_check(Check::Kind kind, const Extractor& selector, const QString& text,
                                   const Scope& scope) {
    return TextTemplate::compile(text, Syntax::Plain, scope).map([&](const TextTemplate& wanted) {
        checks_.push_back({kind, selector.expression, text, wanted, Selector(selector)});
        needs_ = std::max(needs_, checks_.back().selector.needs());
    });
}

Result<ResponseChecks> ResponseChecks::compile(const Request& request, bool continues, Scope& scope) {
    using Kind = Check::Kind;
    const Expect& expect = request.expect;
    ResponseChecks checks;
    checks.statuses_ = expect.status;
    checks.max_ms_ = expect.max_ms;
    checks.extracts_from_errors_ = continues && !request.extract.empty();
    checks.needs_ = expect.status.empty() || request.protocol == Protocol::Grpc ? Response::Keep::Nothing
                                                                                : Response::Keep::Headers;
    for (const Extractor& extractor : request.extract) {
        CompiledExtractor compiled{extractor, Selector(extractor), scope.varying.at(extractor.name)};
        if (const qsizetype part = exchange_parts.indexOf(extractor.source); part >= 0) {
            compiled.source = static_cast<ExchangePart>(part);
            checks.reads_exchange_ = true;
        } else if (scope.varying.contains(extractor.source)) {
            compiled.source = scope.varying.at(extractor.source);
        } else if (!extractor.source.isEmpty()) {
            return bad_input(
                QObject::tr("\"%1\" is no data column, and no step gives it.").arg(extractor.source.left(60)),
                "extract");
        }
        checks.extractors_.push_back(std::move(compiled));
        checks.needs_ = std::max(checks.needs_, checks.extractors_.back().selector.needs());
        scope.given << extractor.name;
    }
    Result<> compiled;
    const auto add = [&](Kind kind, Extractor::Kind selector, const QString& where, const QString& text) {
        compiled = compiled ? checks.add_check(kind, {.kind = selector, .expression = where}, text, scope)
                            : compiled;
    };
    for (const QString& text : expect.contains) {
        add(Kind::Contains, Extractor::Kind::Regex, {}, text);
    }
    for (const QString& text : expect.lacks) {
        add(Kind::Lacks, Extractor::Kind::Regex, {}, text);
    }
    for (const SelectingCheck& kind : selecting_checks) {
        for (const auto& [where, text] : expect.*kind.member) {
            add(kind.selector == Extractor::Kind::Header ? Kind::HeaderContains : Kind::Equals, kind.selector,
                where, text);
        }
    }
    for (const QString& path : expect.has) {
        add(Kind::Has, Extractor::Kind::Json, path, {});
    }
    for (const QString& pattern : expect.matches) {
        add(Kind::Matches, Extractor::Kind::Regex, pattern, {});
    }
    if (!compiled) {
        return bad_input(compiled.error().message, "expect");
    }
    return checks;
}

CheckOutcome ResponseChecks::run(const Check& check, Content& content, const Response& response,
                                 const TemplateContext& context) {
    using Kind = Check::Kind;
    static thread_local QString wanted;
    static thread_local std::string wanted_bytes;
    static thread_local Matches matches;
    if (const Result<> filled = check.text.fill(context, wanted); !filled) {
        return failed(filled.error().message);
    }
    as_utf8(wanted, wanted_bytes);
    const auto filled_in = [&] {
        return check.text.is_fixed() ? QString()
                                     : QObject::tr("That is %1. ").arg(shown(check.written, wanted));
    };
    if (check.kind == Kind::Contains || check.kind == Kind::Lacks) {
        const bool contains = content.bytes().contains(QByteArrayView(wanted_bytes));
        return contains == (check.kind == Kind::Contains) ? CheckOutcome()
               : contains ? failed(QObject::tr("The response contains \"%1\".").arg(check.written),
                                   filled_in().trimmed())
                          : failed(QObject::tr("The response does not contain \"%1\".").arg(check.written),
                                   filled_in().trimmed());
    }
    const bool needs_any = check.kind == Kind::Matches || check.kind == Kind::Has;
    if (!check.selector.find(content, response, {}, needs_any ? 1 : SIZE_MAX, matches)) {
        return gave_up_on(check.where);
    }
    if (needs_any) {
        return matches.size() > 0
                   ? CheckOutcome()
                   : failed((check.kind == Kind::Has ? QObject::tr("The response has nothing at %1.")
                                                     : QObject::tr("The response does not match %1."))
                                .arg(check.where));
    }
    const bool is_header = check.kind == Kind::HeaderContains;
    if (has_bytes(matches, wanted_bytes, is_header)) {
        return {};
    }
    const Value::List found = matches.all();
    const auto fits = [&](const Value& each) {
        return is_header ? each.text().contains(wanted, Qt::CaseInsensitive) : has_value(each, wanted);
    };
    if (std::ranges::any_of(found, fits) ||
        (!is_header && wanted.startsWith('[') && has_value(found, wanted))) {
        return {};
    }
    return failed(QObject::tr("The response does not have %1%2%3.")
                      .arg(check.where, is_header ? ": " : " = ", check.written),
                  filled_in() + (found.empty() ? QObject::tr("It has nothing there.")
                                               : QObject::tr("It has %1.")
                                                     .arg(shown(check.where,
                                                                found.size() == 1 ? found.front() : found))));
}

bool ResponseChecks::find_matches(const CompiledExtractor& each, const Received& received, Content& body,
                                  const Session& session, Matches& found) {
    const std::size_t wanted = each.extractor.match == Extractor::Match::First ? 1 : SIZE_MAX;
    if (std::holds_alternative<std::monostate>(each.source)) {
        return each.selector.find(body, received.response, session.cookies, wanted, found);
    }
    const auto* part = std::get_if<ExchangePart>(&each.source);
    Value::List all;
    for (const QByteArray& text :
         part != nullptr
             ? texts_of(*part, received.sent, received.response, received.hops)
             : QByteArrayList{
                   session.values[std::get<std::size_t>(each.source)].value_or("").text().toUtf8()}) {
        Content content(text, {});
        if (!each.selector.find(content, received.response, session.cookies, wanted, found)) {
            return false;
        }
        std::ranges::move(found.all(), std::back_inserter(all));
    }
    found.clear();
    found.values = std::move(all);
    return true;
}

CheckOutcome ResponseChecks::extract(const Received& received, Content& content, Session& session,
                                     Random& choices) const {
    CheckOutcome first;
    for (const CompiledExtractor& each : extractors_) {
        const auto& [extractor, selector, index, source] = each;
        static thread_local Matches found;
        const bool has_ended = find_matches(each, received, content, session, found);
        if (!has_ended && !first.failure) {
            first = gave_up_on(extractor.expression);
        }
        const bool is_taken = has_ended && take_match(extractor, found, choices, session.values[index]);
        if (!is_taken && !extractor.fallback && !extractor.keeps_old && !first.failure) {
            first = failed(QObject::tr("The response has nothing for %1 at %2.")
                               .arg(extractor.name, extractor.expression));
        }
        if (!is_taken && (!extractor.keeps_old || !session.values[index])) {
            session.values[index] = extractor.fallback;
        }
    }
    return first;
}

CheckOutcome ResponseChecks::check_status(int status) const {
    if (statuses_.empty() ? status < 400 : std::ranges::count(statuses_, status) > 0) {
        return {};
    }
    if (status >= 400) {
        return {http_cause(status)};
    }
    QStringList expected;
    std::ranges::transform(statuses_, std::back_inserter(expected),
                           [](int each) { return QString::number(each); });
    return failed(QObject::tr("The status %1 is not one that was expected: %2.")
                      .arg(QString::number(status), expected.join(", ")));
}

CheckOutcome ResponseChecks::apply(const Received& received, Session& session, Random& choices,
                                   const TemplateContext& context) const {
    const Response& response = received.response;
    CheckOutcome outcome = check_status(received.status);
    if (outcome.failure && !extracts_from_errors_) {
        return outcome;
    }
    // A failed check explains a missing value, and stands even if another could not be carried out.
    CheckOutcome other;
    if (needs_ != Response::Keep::Nothing) {
        const auto body =
            response.ran_out_of_memory
                ? tl::unexpected(BodyFault{
                      false, QObject::tr("The responses that were being kept for checks took more than "
                                         "%1 MB together. Check smaller responses, or fewer at once.")
                                 .arg(ResponseMemory::limit_bytes >> 20)})
            : needs_ == Response::Keep::All ? decoded_body(response)
                                            : QByteArray();
        if (!body) {
            return outcome.failure ? outcome
                                   : CheckOutcome{body.error().is_damaged ? Cause::Check : Cause::Unchecked,
                                                  body.error().reason};
        }
        Content content(*body, response.headers.first("Content-Type"));
        other = extract(received, content, session, choices);
        for (auto check = checks_.begin(); check != checks_.end() && !outcome.failure; ++check) {
            CheckOutcome own = run(*check, content, response, context);
            if (own.failure == Cause::Check) {
                outcome = own;
            } else if (!other.failure) {
                other = own;
            }
        }
    }
    if (!outcome.failure && max_ms_ && received.latency_ms > *max_ms_) {
        outcome = failed(QObject::tr("The response took %1, and may take %2.")
                             .arg(format_latency(received.latency_ms), format_latency(*max_ms_)));
    }
    return outcome.failure ? outcome : other;
}

CheckOutcome ResponseChecks::check(const Response& response, const TemplateContext& context) const {
    Content content(response.body, {});
    CheckOutcome outcome;
    for (auto each = checks_.begin(); each != checks_.end() && !outcome.failure; ++each) {
        outcome = run(*each, content, response, context);
    }
    return outcome;
}

NamedTexts ResponseChecks::extracted(const Session& session) const {
    NamedTexts all;
    for (const CompiledExtractor& each : extractors_) {
        if (const std::optional<Value>& value = session.values[each.value]) {
            all.emplace_back(each.extractor.name, value->text());
        }
    }
    return all;
}

} // namespace kneepoint
