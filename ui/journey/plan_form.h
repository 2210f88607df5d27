#pragma once

#include "ui/state/document.h"

#include <QWidget>

class QFormLayout;
class QLabel;

namespace kneepoint {

class NumberBox;

/// Fields that each show one part of the plan, and edit it as the user types. An error shows under its field.
class PlanForm : public QWidget {
public:
    struct Field {
        /// The plan key, by which an error finds the field. It is the widget's object name too.
        const char* key;
        QString label;
        /// A placeholder, or a tooltip where the widget has none.
        QString hint;
    };

    template <typename Value>
    using Get = std::function<Value(const Plan&)>;
    template <typename Value>
    using Set = std::function<void(Plan&, Value)>;
    /// Applies typed text to the plan. Text that it rejects blocks running and saving until it is corrected.
    using Parse = std::function<Result<>(Plan&, const QString&)>;

    explicit PlanForm(Document& document);

    void add_line(const Field& field, const Get<QString>& get, const Parse& parse);
    /// Adds a multi-line field under its label, as tall as there is room for.
    void add_text(const Field& field, const Get<QString>& get, const Parse& parse);
    void add_file(const Field& field, const Get<QString>& get, const Set<QString>& set);
    void add_number(const Field& field, NumberBox* box, const Get<std::optional<double>>& get,
                    const Set<std::optional<double>>& set);
    void add_choice(const Field& field, const QStringList& options, const Get<int>& get, const Set<int>& set);
    void add_flag(const Field& field, const Get<bool>& get, const Set<bool>& set);

    /// A line of help.
    void add_note(const QString& text);

    /// The fields that `add` adds are shown only while `wanted` holds.
    void only_while(const Get<bool>& wanted, const std::function<void()>& add);

    /// False if the error's field is not here.
    bool show_fault(const Error& error);

private:
    QLabel* add_fault_label(const Field& field);
    /// Returns the function to call with the text after each keystroke.
    std::function<void(const QString&)> bind_text(const Field& field, const Get<QString>& get,
                                                  const Parse& parse,
                                                  const std::function<void(const QString&)>& fill);
    void keep_showing(const std::function<void()>& show);

    Document& document_;
    QFormLayout* layout_;
    std::map<QString, QLabel*> faults_;
};

} // namespace kneepoint
