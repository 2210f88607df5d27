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
    /// Runs only where a Module or an Include Controller names it.
    Fragment,
    HttpSampler,
    OtherSampler,
    /// A timer that pauses.
    Timer,
    /// A timer that holds a throughput.
    Pacer,
    HttpConfig,
    Extractor,
    Assertion,
    /// A script that runs before or after each sampler in its scope.
    Script,
    Variables,
    /// Gives values anew in each round of its controller: a data set, a counter or a random variable.
    Source,
    UserParameters,
    /// Has no effect on what is sent.
    Listener
};

/// One node of the tree that JMeter's window shows.
struct Element {
    /// The class without its package, such as `ThreadGroup`.
    QString type;
    QString name;
    qint64 line = 0;
    Role role = Role::Other;
    Property properties;
    /// Those that are enabled.
    std::vector<Element> children;
    /// A Module Controller may still run one of these.
    std::vector<Element> disabled;

    const Property& operator[](const QString& key) const { return properties[key]; }
    bool is_sampler() const { return role == Role::HttpSampler || role == Role::OtherSampler; }
    bool is_step() const { return is_sampler() || role == Role::Controller; }
};

using Elements = std::vector<const Element*>;

/// The test plan. The WorkBench of an old file is among its disabled children.
Result<Element> read_tree(const QString& xml);

} // namespace kneepoint::jmx
