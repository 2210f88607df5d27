#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/data_source.h"

namespace kneepoint::jmx {

/// Turns CSV Data Sets into a plan's data files.
class DataSets {
public:
    explicit DataSets(Values& values) : values_(values) {}

    /// The step that takes the set's next row. Nothing if the set is left out.
    std::optional<Node> step_for(const Element& set);
    const std::vector<DataSource>& sources() const { return sources_; }
    QStringList columns_of(const QString& name) const { return columns_.value(name); }

private:
    std::optional<DataSource> source_of(const Element& set);
    QStringList read_columns(const Element& set, DataSource& source);

    Values& values_;
    std::vector<DataSource> sources_;
    /// The same as their elements describe them, before their files are read.
    std::vector<DataSource> described_;
    QHash<QString, QStringList> columns_;
};

} // namespace kneepoint::jmx
