#pragma once

#include "ui/kit/code_editor.h"
#include "ui/kit/page.h"
#include "ui/kit/row_table.h"
#include "ui/state/document.h"

class QBoxLayout;
class QLabel;

namespace kneepoint {

class NumberBox;
class Workspace;

/// How a field reads and writes its part of a plan.
template <typename T>
struct Binding {
    std::function<T(const Plan&)> get;
    std::function<void(Plan&, T)> set;
};

/// Fields that each show one part of the plan, and edit it as the user types. A fault shows under its field.
class PlanForm : public Page {
    Q_OBJECT

public:
    struct Field {
        /// The plan key, by which a fault finds the field. It is the widget's object name too.
        const char* key;
        QString label;
        /// A placeholder, or a tooltip where the widget has none.
        QString hint;
    };
    template <typename T>
    using Get = std::function<T(const Plan&)>;
    /// Applies what was typed to the plan. What it refuses is kept as a draft.
    template <typename T>
    using Parse = std::function<Result<>(Plan&, const T&)>;
    /// The node that the fields are about, which is `None` for the whole plan. With nothing, the form hides.
    using Subject = Get<std::optional<NodeId>>;

    /// By default it is about the whole plan.
    explicit PlanForm(Workspace& workspace, Subject subject = {});

    /// The chosen node, while `is_wanted` holds for it.
    static Subject chosen(const Document& document, const std::function<bool(const Node&)>& is_wanted);

    const Node& node(const Plan& plan) const { return *find_node(plan, *subject_(plan)); }
    Node& node(Plan& plan) const { return *find_node(plan, *subject_(plan)); }

    /// A member of the plan, of the form's node or of that node's content; or a member of that in turn.
    template <typename Owner, typename First, typename... Further>
    auto at(First Owner::*first, Further... further) const {
        const auto part = [=, this](auto& plan) -> auto& {
            return ((this->owner<Owner>(plan).*first).*....*further);
        };
        using T = std::remove_cvref_t<decltype(part(std::declval<Plan&>()))>;
        return Binding<T>{part, [part](Plan& plan, T value) { part(plan) = std::move(value); }};
    }

    // Those that take text offer the names of values after `${`.
    QLineEdit* add_line(const Field& field, const Get<QString>& get, const Parse<QString>& parse);
    QLineEdit* add_line(const Field& field, const Binding<QString>& text);
    void add_code(const Field& field, CodeEditor::Language language, const Binding<QString>& text);
    void add_file(const Field& field, const Binding<QString>& path);
    RowTable* add_table(const Field& field, std::vector<TableColumn> columns, const Get<TableRows>& get,
                        const Parse<TableRows>& parse, const QString& remark_title = {});
    void add_flag(const Field& field, const Binding<bool>& flag);
    /// A line of help.
    void add_note(const QString& text);

    /// An empty box is 0, or nothing if the number is optional.
    template <typename T>
    void add_number(const Field& field, NumberBox* box, const Binding<T>& number) {
        add_number_box(field, box, {number.get, [set = number.set](Plan& plan, std::optional<double> value) {
                                        if constexpr (std::is_arithmetic_v<T>) {
                                            set(plan, static_cast<T>(value.value_or(0)));
                                        } else {
                                            set(plan, value);
                                        }
                                    }});
    }

    /// The options are in the order of the values of `T`.
    template <typename T>
    void add_choice(const Field& field, const QStringList& options, const Binding<T>& choice) {
        add_combo_box(field, options,
                      {[get = choice.get](const Plan& plan) { return static_cast<int>(get(plan)); },
                       [set = choice.set](Plan& plan, int index) { set(plan, static_cast<T>(index)); }});
    }
    /// The options are for nothing, false and true.
    void add_choice(const Field& field, const QStringList& options,
                    const Binding<std::optional<bool>>& choice);

    /// The fields that `add` adds are shown only while `wanted` holds.
    void only_while(const Get<bool>& wanted, const std::function<void()>& add);

    // For a field of another kind.
    void add_row(QLayout* content);
    /// Has `fill` show the field's text, and returns the function to call with that text after each
    /// keystroke.
    std::function<void(const QString&)> bind(const Field& field, QWidget& widget, const Get<QString>& get,
                                             const Parse<QString>& parse,
                                             const std::function<void(const QString&)>& fill);
    /// `show` is called whenever the form is refreshed.
    void keep_showing(const std::function<void(const Plan&)>& show) { shows_.push_back(show); }
    /// Makes the faults of another key show under the last field.
    void also_answer_for(const char* key) { faults_.back().keys << key; }

    Workspace& workspace() const { return workspace_; }
    /// Null if the field is not here.
    QWidget* widget_for(const FieldId& field) const;

private:
    struct FaultPlace {
        QStringList keys;
        QWidget* widget;
        QLabel* label;

        bool is_for(const QString& key) const;
    };

    template <typename Owner>
    auto& owner(auto& plan) const {
        if constexpr (std::is_same_v<Owner, Plan>) {
            return plan;
        } else if constexpr (std::is_same_v<Owner, Node>) {
            return node(plan);
        } else {
            return std::get<Owner>(node(plan).content);
        }
    }

    void refresh() override;
    void show_faults();
    void edit(const Field& field, const std::function<void(Plan&)>& change);
    void add_labelled(const Field& field, QWidget* widget);
    void add_fault_place(const Field& field, QWidget& widget);
    void add_number_box(const Field& field, NumberBox* box, const Binding<std::optional<double>>& number);
    void add_combo_box(const Field& field, const QStringList& options, const Binding<int>& index);
    ValueNames value_names() const;

    Workspace& workspace_;
    Document& document_;
    Subject subject_;
    /// Qt 6.4's form layout gives rows wrong heights once others have been hidden.
    QBoxLayout* layout_;
    std::vector<QLabel*> labels_;
    std::vector<std::function<void(const Plan&)>> shows_;
    /// Of `only_while`, for each line, the innermost first.
    std::map<QWidget*, std::vector<Get<bool>>> conditions_;
    std::vector<FaultPlace> faults_;
};

/// A card with a form about the whole plan, which `fill` adds the fields to.
QWidget* make_form_card(Workspace& workspace, const QString& title,
                        const std::function<void(PlanForm&)>& fill);
/// A box that may be left empty, and then reads as `none`.
NumberBox* optional_number(double most, int decimals, const QString& none, const QString& unit = {});
/// A column's hint that is the same in every row.
decltype(TableColumn::hint) fixed_hint(const QString& text);
decltype(TableColumn::choices) fixed_choices(const QStringList& choices);

} // namespace kneepoint
