#include "ui/profile/event_dialog.h"

#include "core/plan/limits.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QProcess>

namespace kneepoint {

std::optional<Plan> edit_event(QWidget* parent, Plan plan, std::optional<std::size_t> index, double time_s) {
    const Event old = index ? plan.events.at(*index) : Event{time_s};
    QDialog dialog(parent);
    dialog.setWindowTitle(index ? QObject::tr("Change event") : QObject::tr("Add event"));
    dialog.setMinimumWidth(460);
    auto* name = named(new QLineEdit(old.name), "event_name", QObject::tr("Name"));
    name->setPlaceholderText(QObject::tr("such as: stop one server"));
    auto* time =
        named(new NumberBox(0, limits::duration_s, 3, QObject::tr("s")), "event_time", QObject::tr("At"));
    time->setAlignment(Qt::AlignLeft);
    time->show_value(old.time_s);
    auto* command = named(new QLineEdit(command_line(old.command)), "event_command", QObject::tr("Command"));
    command->setPlaceholderText(QObject::tr("none: only mark the time"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    constexpr int removed = 2;
    if (index) {
        QObject::connect(buttons->addButton(QObject::tr("Remove"), QDialogButtonBox::DestructiveRole),
                         &QPushButton::clicked, &dialog, [&] { dialog.done(removed); });
    }
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* form = new QFormLayout(&dialog);
    for (QWidget* field : std::initializer_list<QWidget*>{name, time, command}) {
        form->addRow(field->accessibleName(), field);
    }
    form->addRow(make_paragraph(QObject::tr("The run reports how far throughput dips after the event, and "
                                            "how soon it recovers. A command runs on this "
                                            "machine with no shell: put double quotes around an argument "
                                            "with spaces. You are asked before each run.")));
    form->addRow(buttons);

    const int choice = dialog.exec();
    if (choice == QDialog::Rejected) {
        return std::nullopt;
    }
    if (index) {
        plan.events.erase(plan.events.begin() + static_cast<std::ptrdiff_t>(*index));
    }
    if (choice != removed) {
        time->interpretText();
        add_event(plan, {time->value(), name->text().trimmed(),
                         command->isModified() ? QProcess::splitCommand(command->text()) : old.command});
    }
    return plan;
}

} // namespace kneepoint
