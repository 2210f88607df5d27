#include "app/cli/import_output.h"
#include "core/import/plan_import.h"
#include "core/plan/limits.h"

namespace kneepoint {
namespace {

class ImportCommand final : public Command {
public:
    const char* name() const override { return "import"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Make a plan from HAR, OpenAPI, Postman, JMeter, curl or access logs; sends nothing",
            "  kneepoint import visit.har --to visit.json --base http://localhost:3000\n"
            "  kneepoint import openapi.yaml --to api.json --var id=7 --skip-missing\n"
            "  kneepoint import shop.postman_collection.json local.postman_environment.json --to shop.json\n"
            "  kneepoint import access.log access.log.1.gz --to day.json --base http://localhost:8080\n"
            "  kneepoint import shop.jmx --to shop.json --var threads=50");
        arguments.positionals(
            "FILE", files_, "The file. Or the parts of a log, or a Postman collection and its environments");
        arguments.require("FILE");
        output_.declare(arguments);
        arguments.flag("--skip-missing", output_.options.skips_missing,
                       "OpenAPI: leave out the operations that lack a value");
        arguments.number("--seconds", "SECONDS", output_.options.seconds, 1, limits::duration_s,
                         "Logs: play the traffic in this time (its own up to an hour, or else 10 minutes)");
        arguments.number("--scale", "TIMES", scale_, 0.001, 100'000, "Logs: multiply the rates (1)");
    }

    Result<Exit> run() override {
        output_.options.scale = scale_.value_or(1);
        return output_.prepare(files_)
            .and_then([&] { return open_import(files_, output_.options.hosts, StopFlag()); })
            .and_then([&](const ImportSource& source) { return output_.write(source); });
    }

private:
    QStringList files_;
    ImportOutput output_;
    std::optional<double> scale_;
};

} // namespace

std::unique_ptr<Command> make_import_command() {
    return std::make_unique<ImportCommand>();
}

} // namespace kneepoint
