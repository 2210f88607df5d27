#include "core/import/openapi/openapi_reader.h"

#include "core/base/format.h"
#include "core/import/base_url.h"
#include "core/import/openapi/operation.h"
#include "core/import/recorded_request.h"
#include "core/plan/plan_texts.h"
#include "core/plan/tree.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::openapi {
namespace {

std::vector<Operation> operations_in(Description& description) {
    static const QStringList methods{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"};
    std::vector<Operation> operations;
    for (const Value::Member& path : description.root["paths"].members()) {
        const Value& item = description.resolved(path.value);
        for (const Value::Member& member : item.members()) {
            if (methods.contains(member.name.toUpper()) && !path.name.startsWith("x-")) {
                operations.push_back({member.name.toUpper(), path.name, &item, &member.value});
            }
        }
    }
    return operations;
}

QSet<QString> ambiguous_parameters(const std::vector<Operation>& operations) {
    static const QStringList general{"id", "uuid", "name", "key", "slug", "number"};
    QHash<QString, QString> owners;
    QSet<QString> ambiguous;
    for (const Operation& operation : operations) {
        for (const auto& [name, owner] : parameters_in_path(operation.path)) {
            if (general.contains(name, Qt::CaseInsensitive) && owners.value(name, owner) != owner) {
                ambiguous << name;
            }
            owners[name] = owner;
        }
    }
    return ambiguous;
}

/// Either part may be empty.
struct Server {
    QString origin;
    QString path;
};

Server server_for(const Operation& operation, const Value& root) {
    static const QRegularExpression parts(R"(^(?:(https?:)?//([^/]*))?\.?(.*?)/*$)",
                                          QRegularExpression::CaseInsensitiveOption);
    QString url = root["basePath"].text_or_empty();
    if (!root["host"].text_or_empty().isEmpty()) {
        const Value::List& schemes = root["schemes"].items();
        const bool is_plain = !schemes.empty() && std::ranges::count(schemes, Value("https")) == 0;
        url.prepend((is_plain ? "http://" : "https://") + root["host"].text().section("://", -1));
    }
    for (const Value* holder : {&root, operation.path_item, operation.own}) {
        if (const Value::List& servers = (*holder)["servers"].items(); !servers.empty()) {
            url = servers.front()["url"].text_or_empty().trimmed();
            for (const Value::Member& variable : servers.front()["variables"].members()) {
                url = url.replace('{' + variable.name + '}',
                                  variable.value["default"].text_or_empty().left(1000))
                          .left(10'000);
            }
        }
    }
    const auto match = parts.match(as_literal(url));
    const QString path = match.captured(3);
    const bool has_host = !match.captured(2).isEmpty() && !match.captured(2).contains('{');
    return {has_host ? (match.hasCaptured(1) ? match.captured(1) : "https:") + "//" + match.captured(2)
                     : QString(),
            path.isEmpty() || path.startsWith('/') ? path : '/' + path};
}

class PlanBuilder {
public:
    PlanBuilder(const Value& root, const ImportOptions& options)
        : options_(options), description_(root, imported_.unsupported) {
        for (const auto& [name, value] : options.values) {
            variables_.given << name;
            set_variable(imported_.plan.variables, name, value);
        }
    }

    Result<ImportedPlan> build() {
        const std::vector<Operation> operations = operations_in(description_);
        if (operations.empty()) {
            return bad_input((QObject::tr("The file has no operation under \"paths\".") + ' ' +
                              imported_.unsupported.value(0))
                                 .trimmed());
        }
        variables_.ambiguous = ambiguous_parameters(operations);
        main_ = server_for({{}, {}, &description_.root, &description_.root}, description_.root);
        if (const QString base = options_.base.isEmpty() ? main_.origin : options_.base; !base.isEmpty()) {
            set_variable(imported_.plan.variables, base_variable, base);
        }
        for (const Operation& operation : operations) {
            add(operation);
        }
        if (description_.has_gone_too_far()) {
            return bad_input(
                QObject::tr("The file's references make over a million values. Remove the largest schemas."));
        }
        if (has_usable_choice(imported_)) {
            imported_.plan.scenarios = std::move(scenarios_);
        }
        imported_.plan.name = description_.root["info"]["title"].text_or_empty();
        imported_.missing = missing_values(imported_.plan);
        add_notes();
        return std::move(imported_);
    }

private:
    QString start_of_url(const Operation& operation) const {
        const Server server = server_for(operation, description_.root);
        const auto site = [](const QString& origin) { return site_of(QUrl(origin).host()); };
        const bool is_elsewhere = !server.origin.isEmpty() && server.origin != main_.origin &&
                                  (options_.base.isEmpty() ||
                                   (!main_.origin.isEmpty() && site(server.origin) != site(main_.origin)));
        // A base with a path of its own stands for the whole of the server's URL.
        const bool base_has_path = options_.base.section("://", 1).contains('/');
        return is_elsewhere ? server.origin + server.path
                            : reference_to(base_variable) + (base_has_path ? QString() : server.path);
    }

    void add(const Operation& operation) {
        auto [request, unsupported, credentials, login_advice] =
            request_for(operation, description_, variables_);
        request.url.prepend(start_of_url(operation));
        Plan alone = make_plan({{request}});
        alone.variables = imported_.plan.variables;
        QStringList needs = missing_values(alone);
        // Nearly all operations need these, so they are no reason to leave one out.
        for (const QString& name : credentials << base_variable) {
            needs.removeAll(name);
        }

        const bool reads = !takes_body(request) && !may_change_things(operation.path.toStdString());
        const bool is_skipped = options_.skips_missing && !needs.isEmpty();
        const QString summary = (*operation.own)["summary"].text_or_empty().simplified().left(100);
        const QString detail =
            needs.isEmpty() ? summary : QObject::tr("needs %1").arg(needs.join(", ").left(200));
        if (offer({static_cast<int>(imported_.items.size()), operation.label(), detail, reads && !is_skipped},
                  options_, imported_)) {
            const QString name = operation.label().left(200);
            scenarios_.push_back({Scenario(), name, {{request, name}}});
            imported_.unsupported << unsupported;
            if (!request.url.startsWith(reference_to(base_variable))) {
                imported_.notes << QObject::tr("Some operations go to a server of their own, %1.")
                                       .arg(origin_of(request).left(100));
            }
            imported_.notes << (login_advice.isEmpty() ? QStringList() : QStringList(login_advice));
        } else {
            writes_left_out_ += reads ? 0 : 1;
            skipped_ += reads && is_skipped ? 1 : 0;
        }
    }

    void add_notes() {
        const std::vector<Placeholder> used = placeholders_in(imported_.plan);
        for (const auto& [name, value] : options_.values) {
            if (std::ranges::count(used, name, &Placeholder::name) == 0) {
                imported_.notes << QObject::tr("No chosen operation uses the value %1.").arg(name);
            }
        }
        imported_.notes << QObject::tr(
            "The file gives no mix, so each operation gets the same share of the load.");
        if (writes_left_out_ > 0) {
            imported_.unsupported << QObject::tr("Operations that may change things are left out: %1 in all.")
                                         .arg(format_count(writes_left_out_));
        }
        if (skipped_ > 0) {
            imported_.unsupported << QObject::tr("Operations that lack a value are left out: %1 in all.")
                                         .arg(format_count(skipped_));
        }
    }

    const ImportOptions& options_;
    ImportedPlan imported_{.kind = ImportedPlan::Kind::OpenApi};
    Description description_;
    Variables variables_;
    Server main_;
    std::vector<Node> scenarios_;
    int writes_left_out_ = 0;
    int skipped_ = 0;
};

} // namespace

Result<ImportSource> open_description(Value root) {
    const QString version = (root["openapi"].is_null() ? root["swagger"] : root["openapi"]).text();
    if (!version.startsWith('2') && !version.startsWith('3')) {
        return bad_input(
            QObject::tr("This is version %1 of OpenAPI. Kneepoint reads 2 and 3.").arg(version.left(20)));
    }
    return [file = std::make_shared<const Value>(std::move(root))](const ImportOptions& options) {
        return PlanBuilder(*file, options).build();
    };
}

} // namespace kneepoint::openapi
