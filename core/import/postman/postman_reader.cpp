#include "core/import/postman/postman_reader.h"

#include "core/import/postman/postman_request.h"
#include "core/import/postman/postman_scripts.h"
#include "core/plan/limits.h"

#include <QObject>

#include <ranges>

namespace kneepoint::postman {
namespace {

/// Postman's API wraps what its application exports.
const Value& unwrapped(const Value& root) {
    return root["collection"].is_object()    ? root["collection"]
           : root["environment"].is_object() ? root["environment"]
                                             : root;
}

bool is_collection(const Value& root) {
    return unwrapped(root)["item"].is_list();
}

class CollectionReader {
public:
    CollectionReader(const QDir& folder, const ImportOptions& options) : folder_(folder), options_(options) {}

    ImportedPlan read(const std::vector<Value>& files) {
        const Value& collection = unwrapped(*std::ranges::find_if(files, is_collection));
        for (const Value& wrapped : files) {
            if (const Value& file = unwrapped(wrapped); file["_postman_variable_scope"].text() == "globals") {
                variables_.add_shared(file["values"]);
            } else if (!is_collection(file)) {
                variables_.add_environment(file["name"].is_null() ? "Environment" : file["name"].text(),
                                           file["values"]);
            }
        }
        variables_.add_given(options_.values);
        std::vector<Node> steps = steps_in(collection);
        Plan& plan = imported_.plan;
        if (has_usable_choice(imported_)) {
            plan.scenarios.front().children = std::move(steps);
        }
        plan.name = collection["info"]["name"].text_or_empty();
        plan.follow_redirects = true;
        variables_.put_into(plan);
        imported_.missing = missing_values(plan);
        if (!imported_.missing.isEmpty() && files.size() == 1) {
            imported_.notes << QObject::tr(
                "If an environment has the missing values, import its file together with the collection.");
        }
        return std::move(imported_);
    }

private:
    std::vector<Node> steps_in(const Value& holder) {
        variables_.add_shared(holder["variable"]);
        holders_.push_back(&holder);
        std::vector<Node> steps;
        for (const Value& item : holder["item"].items()) {
            if (!item["request"].is_null()) {
                add_request(item, steps);
            } else if (std::vector<Node> inner = steps_in(item); !inner.empty()) {
                steps.push_back({Group(), name_of(item, QObject::tr("Folder")), std::move(inner)});
            }
        }
        holders_.pop_back();
        return steps;
    }

    static QString name_of(const Value& item, const QString& otherwise) {
        const QString name = item["name"].text_or_empty().simplified().left(100);
        return name.isEmpty() ? otherwise : name;
    }

    void add_request(const Value& item, std::vector<Node>& steps) {
        const QString name = name_of(item, QObject::tr("Request %1").arg(imported_.items.size() + 1));
        const QString method = item["request"]["method"].is_null() ? "GET" : item["request"]["method"].text();
        QStringList path;
        const Value* auth = &item["request"]["auth"];
        for (const Value* holder : std::views::reverse(holders_)) {
            path.prepend(holder == holders_.front() ? method : name_of(*holder, {}) + " /");
            auth =
                (*auth)["type"].is_null() || (*auth)["type"].text() == "inherit" ? &(*holder)["auth"] : auth;
        }
        if (!offer({static_cast<int>(imported_.items.size()), path.join(' ') + ' ' + name}, options_,
                   imported_) ||
            ++chosen_ > limits::requests) {
            return;
        }
        holders_.push_back(&item);
        add_scripts("prerequest", name, nullptr, steps);
        Request request = request_of(item, {name, *auth, folder_, variables_, imported_});
        std::vector<Node> after;
        add_scripts("test", name, &request, after);
        holders_.pop_back();
        steps.push_back({request, name});
        steps.insert(steps.end(), after.begin(), after.end());
    }

    /// The collection's, the folders' and the request's own, in that order.
    void add_scripts(const char* moment, const QString& name, Request* request, std::vector<Node>& steps) {
        for (const Value* holder : holders_) {
            for (const Value& event : (*holder)["event"].items()) {
                const Value& code = event["script"]["exec"];
                QStringList lines(code.is_text() ? code.text() : QString());
                std::ranges::transform(code.items(), std::back_inserter(lines), &Value::text);
                const QString source = event["listen"].text() == moment && is_enabled(event)
                                           ? lines.join('\n').remove('\r')
                                           : QString();
                const bool fits = (script_chars_ += source.size()) <= import_limits::script_chars;
                const ConvertedScript script =
                    fits ? convert_script(source, request, variables_)
                         : ConvertedScript{{}, {QObject::tr("all, as the scripts are too long")}};
                if (!script.values.values.empty()) {
                    steps.push_back({script.values});
                }
                if (!script.left_out.isEmpty() && !source.isEmpty()) {
                    const QString owner =
                        holder == holders_.back() ? name : name_of(*holder, QObject::tr("The collection"));
                    imported_.unsupported
                        << (request == nullptr ? QObject::tr("%1: left out of its pre-request script: %2.")
                                               : QObject::tr("%1: left out of its test script: %2."))
                               .arg(owner, script.left_out.mid(0, 10).join("; "));
                }
            }
        }
    }

    const QDir& folder_;
    const ImportOptions& options_;
    ImportedPlan imported_{.kind = ImportedPlan::Kind::Postman};
    Variables variables_{imported_.unsupported};
    /// The collection, and the folders down to the item at hand.
    std::vector<const Value*> holders_;
    int chosen_ = 0;
    qint64 script_chars_ = 0;
};

} // namespace

bool is_postman_file(const Value& root) {
    return is_collection(root) || unwrapped(root)["values"].is_list() ||
           (root["requests"].is_list() && root["order"].is_list());
}

Result<ImportSource> open_collection(std::vector<Value> files, const QDir& folder) {
    if (std::ranges::any_of(files, [](const Value& each) { return each["requests"].is_list(); })) {
        return bad_input(QObject::tr("This is a Postman collection of version 1. Export it again as 2.1."));
    }
    if (const auto count = std::ranges::count_if(files, is_collection); count != 1) {
        return bad_input(
            count == 0 ? QObject::tr("This is a Postman environment. Import it together with its collection.")
                       : QObject::tr("These are several Postman collections. Import one at a time."));
    }
    return [folder, all = std::make_shared<const std::vector<Value>>(std::move(files))](
               const ImportOptions& options) -> Result<ImportedPlan> {
        return CollectionReader(folder, options).read(*all);
    };
}

} // namespace kneepoint::postman
