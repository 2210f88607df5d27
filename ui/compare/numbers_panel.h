#pragma once

#include "core/compare/sources.h"
#include "ui/compare/panel.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QListWidget;

namespace kneepoint {

/// Compares files, and numbers that were pasted.
class NumbersPanel : public ComparePanel {
    Q_OBJECT

public:
    NumbersPanel();

signals:
    void file_added(const QString& path);

private:
    void add(const Source& source);
    void paste();
    void refresh();

    std::vector<Source> sources_;
    int pasted_ = 0;
    QListWidget* list_;
    QLineEdit* columns_;
    QLineEdit* only_;
    QComboBox* decimal_;
    QComboBox* confidence_;
    QCheckBox* paired_;
    QCheckBox* higher_;
};

} // namespace kneepoint
