#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <memory>
#include <optional>

namespace CLI {
class App;
}

namespace kneepoint {

enum class Exit { Done = 0, Failed = 1, BadInput = 2, CannotRun = 3, CannotJudge = 4, Interrupted = 130 };

/// Declares a subcommand's arguments, and keeps CLI11's large header in one file.
class Arguments {
public:
    explicit Arguments(CLI::App& parser) : parser_(parser) {}

    void describe(const char* summary, const char* examples);
    /// A name without dashes is positional.
    void required(const char* name, const char* placeholder, QString& value, const char* help);
    void text(const char* name, const char* placeholder, std::optional<QString>& value, const char* help);
    /// May be given several times.
    void texts(const char* name, const char* placeholder, QStringList& values, const char* help);
    /// All arguments that have no flag.
    void positionals(const char* name, QStringList& values, const char* help) {
        list(name, "", values, help);
    }
    /// Takes several values after one flag.
    void list(const char* name, const char* placeholder, QStringList& values, const char* help);
    /// Accepts one of `words`, in any letter case; `value` gets the spelling in `words`.
    void word(const char* name, const QStringList& words, std::optional<QString>& value, const char* help);
    /// With the placeholder SECONDS, it also takes a time such as 2m.
    void number(const char* name, const char* placeholder, std::optional<double>& value, double least,
                double most, const char* help);
    void integer(const char* name, std::optional<int>& value, int least, int most, const char* help);
    void flag(const char* name, bool& value, const char* help);
    void require(const char* name);
    /// Leaves the subcommand out of the help.
    void hide();
    void json(bool& value);
    void junit(std::optional<QString>& path);

private:
    CLI::App& parser_;
};

class Command {
public:
    virtual ~Command() = default;

    virtual const char* name() const = 0;
    virtual void declare(Arguments& arguments) = 0;
    /// Whether the command draws charts, and so needs a QApplication.
    virtual bool draws() const { return false; }
    virtual Result<Exit> run() = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

struct Invocation {
    /// Null if no subcommand was given, which opens the window.
    Command* command = nullptr;
    QString file;
};

/// Prints help, the version or a usage error itself, and then returns only the exit status.
tl::expected<Invocation, Exit> parse_command_line(int argc, char** argv, const Commands& commands);

std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_try_command();
std::unique_ptr<Command> make_analyze_command();
std::unique_ptr<Command> make_export_command();
std::unique_ptr<Command> make_predict_command();
std::unique_ptr<Command> make_linearity_command();
std::unique_ptr<Command> make_search_command();
std::unique_ptr<Command> make_recovery_command();
std::unique_ptr<Command> make_bench_command();
std::unique_ptr<Command> make_fork_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_import_command();
std::unique_ptr<Command> make_record_command();
std::unique_ptr<Command> make_demo_command();
std::unique_ptr<Command> make_agent_command();
std::unique_ptr<Command> make_agents_command();

} // namespace kneepoint
