#include "app/cli/console.h"
#include "app/cli/report_output.h"
#include "core/store/run_file.h"

namespace kneepoint {
namespace {

class AnalyzeCommand final : public Command {
public:
    const char* name() const override { return "analyze"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Report on a stored run", "  kneepoint analyze today.kneepoint\n  kneepoint "
                                                     "analyze today.kneepoint --csv today.csv --json");
        arguments.required("FILE", "", file_, "A run, from the window or from `run --out`");
        output_.declare(arguments);
    }

    Result<Exit> run() override {
        return check_outputs({file_}, output_.files())
            .and_then([&] { return load_run(file_); })
            .and_then([&](Run stored) { return output_.write(*analyse(std::move(stored))); });
    }

private:
    QString file_;
    ReportOutput output_;
};

} // namespace

std::unique_ptr<Command> make_analyze_command() {
    return std::make_unique<AnalyzeCommand>();
}

} // namespace kneepoint
