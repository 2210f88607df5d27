#include "app/cli/command.h"

#include "core/base/format.h"
#include "core/base/quantities.h"

#include <QObject>

#include <CLI/CLI.hpp>

namespace kneepoint {
namespace {

CLI::Option* add(CLI::App& parser, const char* name, const QString& placeholder, const char* help,
                 std::function<void(const QString&)> take) {
    return parser
        .add_option_function<std::string>(
            name, [take = std::move(take)](const std::string& text) { take(QString::fromStdString(text)); },
            help)
        ->type_name(placeholder.toStdString());
}

double number_within(const char* name, const QString& text, double least, double most, bool whole) {
    bool is_number = false;
    const double value = text.toDouble(&is_number);
    if (!is_number || !(value >= least && value <= most) || (whole && value != std::floor(value))) {
        const QString cure =
            whole ? QObject::tr("\"%1\" will not do. Give a whole number from %2 to %3.")
                  : QObject::tr(
                        "\"%1\" will not do. Give a number from %2 to %3, with a decimal point and no unit.");
        throw CLI::ValidationError(name,
                                   cure.arg(text, plain_number(least), plain_number(most)).toStdString());
    }
    return value;
}

/// For output that programs read too, which must not depend on the machine's locale.
void ignore_the_locale() {
    QLocale::setDefault(FixedLocale::locale());
}

} // namespace

void Arguments::describe(const char* summary, const char* examples) {
    parser_.description(summary);
    parser_.footer(std::string("Examples:\n") + examples);
}

void Arguments::required(const char* name, const char* placeholder, QString& value, const char* help) {
    add(parser_, name, placeholder, help, [&value](const QString& text) { value = text; })->required();
}

void Arguments::text(const char* name, const char* placeholder, std::optional<QString>& value,
                     const char* help) {
    add(parser_, name, placeholder, help, [&value](const QString& text) { value = text; });
}

void Arguments::texts(const char* name, const char* placeholder, QStringList& values, const char* help) {
    // Take each value as it is parsed, since CLI11 would otherwise split one in square brackets at its
    // commas.
    add(parser_, name, placeholder, help, [&values](const QString& text) {
        values << text;
    })->trigger_on_parse();
}

void Arguments::list(const char* name, const char* placeholder, QStringList& values, const char* help) {
    parser_
        .add_option_function<std::vector<std::string>>(
            name,
            [&values](const std::vector<std::string>& texts) {
                std::ranges::transform(texts, std::back_inserter(values), QString::fromStdString);
            },
            help)
        ->type_name(placeholder);
}

void Arguments::hide() {
    parser_.group("");
}

void Arguments::word(const char* name, const QStringList& words, std::optional<QString>& value,
                     const char* help) {
    add(parser_, name, words.size() <= 3 ? words.join('|') : "NAME", help,
        [name, words, &value](const QString& text) {
            if (!words.contains(text.toLower())) {
                throw CLI::ValidationError(
                    name, QObject::tr("\"%1\" is not one of: %2.").arg(text, words.join(", ")).toStdString());
            }
            value = text.toLower();
        });
}

void Arguments::number(const char* name, const char* placeholder, std::optional<double>& value, double least,
                       double most, const char* help) {
    add(parser_, name, placeholder, help, [=, &value](const QString& text) {
        const auto seconds = QLatin1String(placeholder) == "SECONDS" ? parse_duration(text) : std::nullopt;
        value = number_within(name, seconds ? plain_number(*seconds) : text, least, most, false);
    });
}

void Arguments::integer(const char* name, std::optional<int>& value, int least, int most, const char* help) {
    add(parser_, name, "N", help, [=, &value](const QString& text) {
        value = static_cast<int>(number_within(name, text, least, most, true));
    });
}

void Arguments::require(const char* name) {
    parser_.get_option(name)->required();
}

void Arguments::json(bool& value) {
    parser_.add_flag_callback(
        "--json",
        [&value] {
            value = true;
            ignore_the_locale();
        },
        "Print one JSON object and nothing else");
}

void Arguments::junit(std::optional<QString>& path) {
    add(parser_, "--junit", "FILE", "Write the thresholds' results as JUnit XML",
        [&path](const QString& text) {
            path = text;
            ignore_the_locale();
        });
}

void Arguments::flag(const char* name, bool& value, const char* help) {
    parser_.add_flag(name, value, help);
}

tl::expected<Invocation, Exit> parse_command_line(int argc, char** argv, const Commands& commands) {
    CLI::App parser(
        "Kneepoint draws, runs and explains HTTP stress tests. With no subcommand it opens its window.\n"
        "Test only servers that you may test.\n",
        "kneepoint");
    parser.set_version_flag("--version", "Kneepoint " KNEEPOINT_VERSION);
    parser.footer(
        "`kneepoint SUBCOMMAND --help` gives its options and examples.\n\n"
        "Exit status: 0 done; 1 a threshold failed, or no request succeeded; 2 bad usage or input;\n"
        "3 could not run or write; 4 a threshold cannot be judged; 130 interrupted, with the results so far "
        "written.");
    parser.require_subcommand(0, 1);
    parser.get_formatter()->column_width(32);
    parser.failure_message([](const CLI::App* app, const CLI::Error& error) {
        const auto chosen = app->get_subcommands();
        const std::string command = chosen.empty() ? "kneepoint" : "kneepoint " + chosen.front()->get_name();
        const bool extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
        if (const CLI::Option* file = app->get_option("FILE"); extras && chosen.empty() && !file->empty()) {
            return "kneepoint: \"" + file->results().front() +
                   "\" is not a subcommand. See `kneepoint --help`.\n";
        }
        return "kneepoint: " + std::string(error.what()) +
               (extras && std::string_view(error.what()).find(" -") == std::string_view::npos
                    ? "\nA value with spaces needs quotes around it."
                    : "") +
               "\nSee `" + command + " --help`.\n";
    });
    Invocation invocation;
    add(parser, "FILE", {}, "A plan, a run or a file to import, for the window",
        [&](const QString& text) { invocation.file = text; });
    for (const auto& command : commands) {
        CLI::App* subcommand = parser.add_subcommand(command->name());
        subcommand->callback([&invocation, chosen = command.get()] { invocation.command = chosen; });
        Arguments arguments(*subcommand);
        command->declare(arguments);
    }
    try {
        parser.parse(argc, argv);
        if (invocation.command != nullptr && !invocation.file.isEmpty()) {
            throw CLI::ValidationError("Put " + invocation.file.toStdString() + " after the subcommand.");
        }
    } catch (const CLI::ParseError& error) {
        return tl::unexpected(parser.exit(error) == 0 ? Exit::Done : Exit::BadInput);
    }
    return invocation;
}

} // namespace kneepoint
