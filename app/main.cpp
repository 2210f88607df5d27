#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/platform/system.h"
#include "ui/kit/theme.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QFileInfo>
#include <QLoggingCategory>
#include <QTimer>

namespace kneepoint {
namespace {

Commands all_commands() {
    Commands commands;
    for (const auto make :
         {make_run_command, make_try_command, make_analyze_command, make_export_command, make_predict_command,
          make_linearity_command, make_search_command, make_recovery_command, make_bench_command,
          make_fork_command, make_compare_command, make_import_command, make_record_command,
          make_demo_command, make_agent_command, make_agents_command}) {
        commands.push_back(make());
    }
    return commands;
}

// Qt is given only the program's name, or it would consume flags such as --name.

Result<Exit> run_command(Command& command, char** argv) {
    int count = 1;
    if (!command.draws()) {
        const QCoreApplication application(count, argv);
        return command.run();
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    // Silence Qt's warnings about a missing desktop, such as an unset XDG_RUNTIME_DIR.
    QLoggingCategory::setFilterRules("default.warning=false");
    const QApplication application(count, argv);
    apply_theme();
    return command.run();
}

Result<Exit> run_window(const QString& file, char** argv) {
    if (!file.isEmpty() && !QFileInfo::exists(file)) {
        return bad_input(
            QObject::tr("There is no subcommand or file \"%1\". See `kneepoint --help`.").arg(file));
    }
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                            qEnvironmentVariableIsEmpty)) {
        return cannot_run(QObject::tr(
            "There is no display for the window. The subcommands need none: see `kneepoint --help`."));
    }
    int count = 1;
    const QApplication application(count, argv);
    QGuiApplication::setDesktopFileName("org.kneepoint.Kneepoint");
    apply_theme(preferred_theme());
    MainWindow window;
    window.show();
    if (!file.isEmpty()) {
        window.open(file);
    }
    // A signal's handler may do no more than set a flag.
    const StopFlag& interrupted = catch_interrupts();
    QTimer watch;
    watch.callOnTimeout([&] {
        if (interrupted) {
            window.end_unasked();
        }
    });
    watch.start(100);
    QApplication::exec();
    return interrupted ? Exit::Interrupted : Exit::Done;
}

Exit run_program(int argc, char** argv) {
    QCoreApplication::setOrganizationName("kneepoint");
    QCoreApplication::setApplicationName("kneepoint");
    QCoreApplication::setApplicationVersion(KNEEPOINT_VERSION);
    const Commands commands = all_commands();
    const auto invocation = parse_command_line(argc, argv, commands);
    if (!invocation) {
        return invocation.error();
    }
    const Result<Exit> result = invocation->command != nullptr ? run_command(*invocation->command, argv)
                                                               : run_window(invocation->file, argv);
    if (!result) {
        warn(result.error().message);
        return result.error().kind == Error::Kind::BadInput ? Exit::BadInput : Exit::CannotRun;
    }
    return *result;
}

} // namespace
} // namespace kneepoint

int main(int argc, char** argv) {
    return static_cast<int>(kneepoint::run_program(argc, argv));
}
