#pragma once

#include "core/plan/request.h"

namespace kneepoint::har {

/// One value within a request.
struct Field {
    enum class Place { Path, Query, Header, Referer, Cookie, Login, Form, Body };

    Place place = Place::Body;
    /// For a segment of a path, the last word before it.
    QString name;
    /// With its escapes undone.
    QString value;
    /// Where it stands, in one of the request's texts.
    QString* text = nullptr;
    qsizetype from = 0;
    qsizetype to = 0;
    /// The odd words within a longer value, and the ids within a URL. They count unless the whole is
    /// replaced.
    std::vector<Field> words;
    /// A placeholder that is to take its place.
    QString replacement;
    /// Of the request's own path, or of one within a value.
    bool is_segment = false;
};

/// The fields point into the request, which must not move until they have been put back.
std::vector<Field> fields_of(Request& request);
void put_replacements(const std::vector<Field>& fields);

} // namespace kneepoint::har
