#pragma once

#include "core/import/import_limits.h"
#include "core/import/imported_plan.h"

#include <QSet>

namespace kneepoint::postman {

/// Whether a header, a parameter, a field or a variable is switched on.
bool is_enabled(const Value& entry);

/// Turns Postman's `{{name}}` into placeholders, and its variables into the plan's.
class Variables {
public:
    /// Where in a request a text stands. Postman escapes no value, but for its URL's and its form's encoding.
    enum class Place { Other, Url, Json };

    explicit Variables(QStringList& unsupported) : unsupported_(unsupported) {}

    /// Later ones win. `list` has Postman's entries, with `key` and `value`.
    void add_shared(const Value& list);
    /// The first is the chosen one.
    void add_environment(const QString& name, const Value& list);
    /// These win over all others.
    void add_given(const NamedTexts& values);
    /// The environment's value wins over one that a script gives to the collection or the globals.
    bool is_in_environment(const QString& name) const {
        return !environments_.empty() && environments_.front().second.contains(name);
    }
    void note_set_by_script(const QString& name) { set_by_script_ << name; }

    QString converted(const QString& text, Place place = Place::Other);
    /// Gives the plan the variables that `converted` has met, and no others.
    void put_into(Plan& plan);

private:
    using Texts = QHash<QString, QString>;

    static void add(const Value& list, Texts& texts);
    std::optional<QString> chosen_value(const QString& name) const;
    QString converted(QString text, Place place, int depth);
    QString placeholder_for(const QString& written, const QString& before, Place place, int depth);
    bool differs_between_vus(const QString& name, int depth);

    QStringList& unsupported_;
    Texts shared_;
    std::vector<std::pair<QString, Texts>> environments_;
    Texts given_;
    QSet<QString> set_by_script_;
    QStringList used_;
    qint64 work_left_ = import_limits::expanded_values;
};

} // namespace kneepoint::postman
