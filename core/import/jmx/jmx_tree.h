#pragma once

#include "core/base/result.h"

#include <QHash>

#include <vector>

namespace kneepoint::jmx {

/// A setting as JMeter saves it: text, or further settings.
struct Property {
    QString text;
    QString name;
    std::vector<Property> items;
    QHash<QString, std::size_t> places;

    bool has(const QString& key) const { return places.contains(key); }
    /// Returns an empty property if there is none of that name.
    const Property& operator[](const QString& key) const;
};

enum class Role {
    Other,
    Group,
    Controller,
    HttpSampler,
    OtherSampler,
    /// A timer that pauses.
    Timer,
    /// A timer that holds a throughput.
    Pacer,
    HttpConfig,
    /// An extractor or an assertion.
    Check,
    Variables,
    Data,
    Listener
};

/// One enabled node of the tree that JMeter's window shows.
struct Element {
    /// The class without its package, such as `ThreadGroup`.
    QString type;
    QString name;
    qint64 line = 0;
    Role role = Role::Other;
    Property properties;
    std::vector<Element> children;

    const Property& operator[](const QString& key) const { return properties[key]; }
    bool is_sampler() const { return role == Role::HttpSampler || role == Role::OtherSampler; }
};

/// Elements that apply to a sampler, with the nearest first.
using InScope = std::vector<const Element*>;

/// The test plan, without whatever is disabled.
Result<Element> read_tree(const QString& xml);

} // namespace kneepoint::jmx
