#pragma once

#include "core/base/result.h"
#include "core/plan/data_source.h"
#include "core/report/text_table.h"

#include <QObject>

namespace kneepoint {

class Document;

/// The start of a data file, as a run would read it.
struct DataPreview {
    TextTable first_rows;
    std::size_t rows = 0;
    QStringList warnings;
};

/// Reads the plan's data files in the background, whenever their settings change.
class DataPreviews : public QObject {
    Q_OBJECT

public:
    explicit DataPreviews(const Document& document);

    /// Null while the file is being read.
    const Result<DataPreview>* of(const DataSource& source) const;
    /// For when the files themselves may have changed.
    void read_again();
    /// All that can stand in `${…}`: the plan's values, and then the generated ones.
    QStringList value_names() const;

signals:
    void changed();

private:
    const Document& document_;
    std::vector<DataSource> sources_;
    std::vector<Result<DataPreview>> previews_;
    bool is_reading_ = false;
};

} // namespace kneepoint
