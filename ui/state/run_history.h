#pragma once

#include "core/store/run_file.h"

#include <QAbstractListModel>

namespace kneepoint {

/// The stored runs, newest first. Editing a row renames its run.
class RunHistory : public QAbstractListModel {
    Q_OBJECT

public:
    enum Role { PathRole = Qt::UserRole, SummaryRole, WhenRole };

    RunHistory();

    const QString& folder() const { return folder_; }
    QModelIndex index_of(const QString& path) const;

    /// Shows a run as it is now, adding it at the top if it is new.
    void show(const RunEntry& entry);
    void remove(const QString& path);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void renamed(const QString& path, const QString& name);
    void removed(const QString& path);
    void failed(const Error& error);

private:
    QString folder_;
    std::vector<RunEntry> entries_;
};

} // namespace kneepoint
