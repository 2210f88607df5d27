#pragma once

#include "core/store/run_file.h"

#include <QAbstractListModel>
#include <QSet>

namespace kneepoint {

/// The stored runs, newest first. It follows what other programs do in the folder. Editing a row renames its
/// run.
class RunHistory : public QAbstractListModel {
    Q_OBJECT

public:
    enum Role { PathRole = Qt::UserRole, SummaryRole, WhenRole, LiveRole };

    RunHistory();

    const QString& folder() const { return folder_; }
    QModelIndex index_of(const QString& path) const;

    /// Shows a run as it is now, adding it at the top if it is new.
    void show(const RunEntry& entry);
    /// Replaces a stored headline, which is that of the release that made the run.
    void correct(const QString& path, const QString& headline);
    void remove(const QString& path);
    const std::vector<RunEntry>& entries() const { return entries_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void renamed(const QString& path, const QString& name);
    /// Another program has changed the run's file.
    void updated(const QString& path);
    void removed(const QString& path);
    void failed(const Error& error);

private:
    void scan();
    void take(const std::vector<RunEntry>& stored);
    void remove_row(int row);

    QString folder_;
    std::vector<RunEntry> entries_;
    /// The runs that this window is writing, or has changed since the scan began. It knows those better.
    QSet<QString> own_;
    QHash<QString, QString> headlines_;
};

} // namespace kneepoint
