#include "core/import/postman/postman_values.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::postman {
namespace {

constexpr int deepest = 10;

const QRegularExpression& reference() {
    static const QRegularExpression pattern(R"(\{\{([^{}"]++)\}\})");
    return pattern;
}

QString generator_for(const QString& name) {
    static const QHash<QString, QString> generators{{"$guid", "uuid"},
                                                    {"$randomUUID", "uuid"},
                                                    {"$timestamp", "now:unix"},
                                                    {"$isoTimestamp", "now:yyyy-MM-ddTHH:mm:ss.zzzZ"},
                                                    {"$randomInt", "random:0-1000"},
                                                    {"$randomPrice", "random:1-1000"},
                                                    {"$randomBoolean", "js:Math.random() < 0.5"},
                                                    {"$randomAlphaNumeric", "random:text:1"},
                                                    {"$randomPassword", "random:text:15"},
                                                    {"$randomUserName", "random:letters:12"},
                                                    {"$randomFirstName", "random:first_name"},
                                                    {"$randomLastName", "random:last_name"},
                                                    {"$randomFullName", "random:name"},
                                                    {"$randomEmail", "random:email"},
                                                    {"$randomExampleEmail", "random:email"},
                                                    {"$randomPhoneNumber", "random:phone"},
                                                    {"$randomCity", "random:city"},
                                                    {"$randomStreetAddress", "random:street"},
                                                    {"$randomWord", "random:word"},
                                                    {"$randomNoun", "random:word"},
                                                    {"$randomProduct", "random:word"},
                                                    {"$randomProductName", "random:word"},
                                                    {"$randomLoremWord", "random:word"},
                                                    {"$randomWords", "random:sentence"},
                                                    {"$randomLoremSentence", "random:sentence"},
                                                    {"$randomLoremParagraph", "random:sentence"}};
    return generators.value(name);
}

} // namespace

bool is_enabled(const Value& entry) {
    return entry["disabled"] != Value(true) && entry["enabled"] != Value(false);
}

// An export leaves secrets empty, so an empty value is one that is still to be given.
void Variables::add(const Value& list, Texts& texts) {
    for (const Value& entry : list.items()) {
        if (const QString value = entry["value"].text_or_empty(); is_enabled(entry) && !value.isEmpty()) {
            texts[variable_name_for((entry["key"].is_null() ? entry["id"] : entry["key"]).text())] = value;
        }
    }
}

void Variables::add_shared(const Value& list) {
    add(list, shared_);
}

void Variables::add_environment(const QString& name, const Value& list) {
    add(list, environments_.emplace_back(name, Texts()).second);
}

void Variables::add_given(const NamedTexts& values) {
    for (const auto& [name, value] : values) {
        given_[variable_name_for(name)] = value;
    }
}

std::optional<QString> Variables::chosen_value(const QString& name) const {
    for (const Texts* texts :
         {&given_, environments_.empty() ? &shared_ : &environments_.front().second, &shared_}) {
        if (texts->contains(name)) {
            return texts->value(name);
        }
    }
    return std::nullopt;
}

/// Such a value cannot be a variable of the plan, and is written out where it is used.
bool Variables::differs_between_vus(const QString& name, int depth) {
    const QString value = chosen_value(name).value_or("");
    for (const auto& match : reference().globalMatch(value)) {
        const QString inner = variable_name_for(match.captured(1));
        if (match.captured(1).startsWith('$') || set_by_script_.contains(inner) ||
            (depth < deepest && --work_left_ > 0 && differs_between_vus(inner, depth + 1))) {
            return true;
        }
    }
    return false;
}

QString Variables::placeholder_for(const QString& written, const QString& before, Place place, int depth) {
    if (const QString generator = generator_for(written); !generator.isEmpty()) {
        return reference_to(generator);
    }
    const QString name = variable_name_for(QString(written).remove(QRegularExpression(R"(^\$)")));
    if (written.startsWith('$')) {
        unsupported_ << QObject::tr("Postman's {{%1}} has no equal here. It is the variable %2.")
                            .arg(written.left(60), name);
    }
    const QString value = chosen_value(name).value_or("");
    work_left_ -= 1 + value.size() / 64;
    if (!set_by_script_.contains(name) && depth < deepest && work_left_ > 0 && differs_between_vus(name, 0)) {
        return converted(value, Place::Other, depth + 1);
    }
    if (!used_.contains(name)) {
        used_ << name;
    }
    // A value that brings its own slashes, escapes or JSON goes in as it is.
    const bool is_past_origin = before.section("://", -1).contains(QRegularExpression("[/?]"));
    const bool is_raw =
        place == Place::Json  ? !ends_in_json_string(before, false)
        : place != Place::Url ? false
        : is_past_origin
            ? value.contains(QRegularExpression(before.contains('?') ? "[%&]|\\{\\{" : "[/?%]|\\{\\{"))
            : set_by_script_.contains(name) && value.isEmpty();
    return reference_to(is_raw ? "raw:" + name : name);
}

QString Variables::converted(QString text, Place place, int depth) {
    // In {{user_{{number}}}}, the inner one makes a name.
    static const QRegularExpression within_name(R"(\{\{[^{}"]*+\K\{\{([^{}"]++)\}\}(?=[^{}"]*+\}\}))");
    for (int turn = 0; turn < deepest; ++turn) {
        const auto match = within_name.match(text);
        if (!match.hasMatch()) {
            break;
        }
        text.replace(match.capturedStart(), match.capturedLength(),
                     chosen_value(variable_name_for(match.captured(1))).value_or(match.captured(1)));
    }
    QString result;
    // What decides how the next value is escaped: for JSON, only whether a string is open.
    QString before;
    qsizetype copied = 0;
    for (const auto& match : reference().globalMatch(text)) {
        QString literal = text.mid(copied, match.capturedStart() - copied);
        before = place == Place::Url                            ? (before + literal).left(2000)
                 : ends_in_json_string(before + literal, false) ? "\""
                                                                : "";
        // A dollar sign before a placeholder would escape it.
        result += literal.endsWith('$') ? as_literal(literal.chopped(1)) + "${js:'$'}" : as_literal(literal);
        result += placeholder_for(match.captured(1).trimmed(), before, place, depth);
        before += place == Place::Url ? chosen_value(variable_name_for(match.captured(1))).value_or("x")
                                      : QString();
        copied = match.capturedEnd();
    }
    return result + as_literal(text.mid(copied));
}

QString Variables::converted(const QString& text, Place place) {
    return converted(text, place, 0);
}

void Variables::put_into(Plan& plan) {
    for (const auto& [name, texts] : environments_) {
        plan.environments.push_back({name});
    }
    plan.environment = environments_.empty() ? QString() : environments_.front().first;
    // Converting a value may add to the list.
    for (qsizetype i = 0; i < used_.size(); ++i) {
        const QString name = used_[i];
        if (given_.contains(name)) {
            plan.variables.push_back({name, given_[name]});
            continue;
        }
        if (shared_.contains(name) && !differs_between_vus(name, 0)) {
            plan.variables.push_back({name, converted(shared_[name])});
        }
        for (std::size_t k = 0; k < environments_.size() && !differs_between_vus(name, 0); ++k) {
            if (const Texts& texts = environments_[k].second; texts.contains(name)) {
                plan.environments[k].variables.push_back({name, converted(texts[name])});
            }
        }
    }
}

} // namespace kneepoint::postman
