#pragma once

#include "core/import/har/har_entries.h"
#include "core/markup/markup.h"

#include <QSet>

namespace kneepoint::har {

/// A place in a response that has a value, and the way to take it from there.
struct Source {
    /// From the least to the most dependable. The user can type in a `FilledField`, and not in a `SetField`.
    enum class Kind { Boundaries, Link, Cookie, Header, Markup, FilledField, SetField, Json };
    /// How the text that the extractor gives is escaped.
    enum class Coding { Plain, Percent, JavaScript };

    Kind kind = Kind::Json;
    Extractor extractor;
    /// What the response calls the value. For a segment of a path, `id`.
    QString name;
    /// The name of what holds it, such as an object or a path. It may be empty.
    QString owner;
    Coding coding = Coding::Plain;
    /// It is one of several alike, so its place may hold another under load.
    bool is_in_list = false;
};

/// Searches one recorded response.
class ResponseValues {
public:
    explicit ResponseValues(const Entry& entry) : entry_(&entry), text_(entry.response_text()) {}

    /// Where the response's structure has any of the values. These are still to be confirmed.
    QHash<QString, std::vector<Source>> sources_of(const QSet<QString>& wanted) const;
    /// By the text around the value, as in a script. With a `name`, only where that stands before it.
    std::optional<Source> source_by_boundaries(const QString& value, const QString& name = {}) const;
    /// Runs the extractor on the response, and chooses the match that is the value. False if none is.
    bool confirm(Source& source, const QString& value);

    qsizetype size() const { return text_.size(); }

private:
    QStringList matches_of(const Extractor& extractor);

    const Entry* entry_;
    QString text_;
    std::optional<Markup> markup_;
};

} // namespace kneepoint::har
