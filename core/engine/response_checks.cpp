#include "core/engine/response_checks.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace kneepoint {
namespace {

bool has_text(const std::optional<Value>& value, const QString& text) {
    return value && value->text() == text;
}

} // namespace

/// The response body, converted to text and to JSON on first use.
class ResponseChecks::Content {
public:
    explicit Content(QByteArray bytes) : bytes_(std::move(bytes)) {}

    const QByteArray& bytes() const { return bytes_; }
    const QString& text() { return text_ ? *text_ : text_.emplace(QString::fromUtf8(bytes_)); }

    const QJsonValue& json() {
        if (!json_) {
            const QJsonDocument document = QJsonDocument::fromJson(bytes_);
            json_ = document.isObject()  ? QJsonValue(document.object())
                    : document.isArray() ? QJsonValue(document.array())
                                         : QJsonValue::Undefined;
        }
        return *json_;
    }

private:
    QByteArray bytes_;
    std::optional<QString> text_;
    std::optional<QJsonValue> json_;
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
                                      QRegularExpression(extractor.expression)});
        checks.needs_ =
            std::max(checks.needs_, extractor.kind == Extractor::Kind::Header ? Keep::Headers : Keep::All);
    }
    Result<> compiled;
    const auto add = [&](Check::Kind kind, const QString& text, const QString& path = {}) {
        compiled =
            compiled.and_then([&] { return TextTemplate::compile(text, TextTemplate::Syntax::Plain, scope); })
                .map([&](const TextTemplate& wanted) {
                    checks.checks_.push_back({kind, path.isEmpty() ? text : path + " = " + text, wanted,
                                              JsonPath::parse(path).value_or(JsonPath())});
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
            {.kind = Check::Kind::Matches, .label = pattern, .pattern = QRegularExpression(pattern)});
    }
    if (!compiled) {
        return bad_input(compiled.error().message, "expect");
    }
    return checks;
}

QString ResponseChecks::fault_in(Content& content, const TemplateContext& context) const {
    for (const Check& check : checks_) {
        const QString wanted = *check.text.fill(context);
        if (check.kind == Check::Kind::Json && !has_text(check.path.value_in(content.json()), wanted)) {
            return QObject::tr("The response does not have %1.").arg(check.label);
        }
        if (check.kind == Check::Kind::Matches && !check.pattern.match(content.text()).hasMatch()) {
            return QObject::tr("The response does not match %1.").arg(check.label);
        }
        if (check.kind <= Check::Kind::Lacks &&
            content.bytes().contains(wanted.toUtf8()) == (check.kind == Check::Kind::Lacks)) {
            return (check.kind == Check::Kind::Lacks ? QObject::tr("The response contains \"%1\".")
                                                     : QObject::tr("The response does not contain \"%1\"."))
                .arg(check.label);
        }
    }
    return {};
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
    const auto body = needs_ == Response::Keep::All ? response.decoded_body() : QByteArray();
    if (!body) {
        return {Cause::Check,
                QObject::tr("The body cannot be checked: it is over %1 MB, damaged, or compressed "
                            "with something other than gzip.")
                    .arg(Response::body_limit >> 20)};
    }
    Content content(*body);
    QString missing;
    for (const auto& [extractor, index, path, pattern] : extractors_) {
        std::optional<Value> value;
        if (extractor.kind == Extractor::Kind::Json) {
            value = path.value_in(content.json());
        } else if (extractor.kind == Extractor::Kind::Header) {
            if (const auto header = response.header(extractor.expression.toLatin1())) {
                value = QString::fromUtf8(*header);
            }
        } else if (const auto match = pattern.match(content.text()); match.hasMatch()) {
            value = match.captured(std::min(1, pattern.captureCount()));
        }
        if (!value && !extractor.fallback && missing.isEmpty()) {
            missing = QObject::tr("The response has nothing for %1 at %2.")
                          .arg(extractor.name, extractor.expression);
        }
        session.values[index] = value.value_or(extractor.fallback.value_or(QString()));
    }
    QString reason = as_expected ? fault_in(content, context)
                                 : QObject::tr("The status %1 is not one that was expected.").arg(status);
    reason = reason.isEmpty() ? missing : reason;
    return {reason.isEmpty() ? std::nullopt : std::optional(Cause::Check), reason};
}

NamedTexts ResponseChecks::extracted(const Session& session) const {
    NamedTexts all;
    std::ranges::transform(extractors_, std::back_inserter(all), [&](const CompiledExtractor& each) {
        return std::pair(each.extractor.name, session.values[each.index].text());
    });
    return all;
}

} // namespace kneepoint
