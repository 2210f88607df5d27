#include "app/cli/console.h"
#include "app/cli/report_output.h"
#include "app/cli/results_input.h"

namespace kneepoint {
namespace {

class AnalyzeCommand final : public Command {
public:
    const char* name() const override { return "analyze"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Report on a stored run, or on JMeter results",
                           "  kneepoint analyze today.kneepoint --csv today.csv --json\n"
                           "  kneepoint analyze results.jtl --as rate --out results.kneepoint");
        arguments.required("FILE", "", file_, "A run, from the window or from `run --out`; or a JTL file");
        input_.declare(arguments);
        arguments.text("--out", "RUN.kneepoint", out_, "Store JMeter results as a run");
        output_.declare(arguments);
    }

    Result<Exit> run() override {
        return check_outputs({file_}, output_.files(), out_)
            .and_then([&] { return input_.read(file_, out_.value_or("")); })
            .and_then([&](const SharedReport& report) { return output_.write(*report); });
    }

private:
    QString file_;
    ResultsInput input_;
    std::optional<QString> out_;
    ReportOutput output_;
};

} // namespace

std::unique_ptr<Command> make_analyze_command() {
    return std::make_unique<AnalyzeCommand>();
}

} // namespace kneepoint
