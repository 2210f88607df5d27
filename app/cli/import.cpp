#include "app/cli/console.h"
#include "app/cli/target_options.h"
#include "core/import/plan_import.h"
#include "core/plan/plan_file.h"
#include "core/report/summary_text.h"
#include "core/run/output_paths.h"

#include <QFileInfo>
#include <QJsonArray>

namespace kneepoint {
namespace {

std::int64_t count_with_url(const Plan& plan) {
    return std::ranges::count_if(all_requests(plan),
                                 [](const Node* step) { return !step->request().url.isEmpty(); });
}

QJsonObject json_of(const ImportedPlan& imported) {
    QJsonArray hosts;
    for (const auto& [name, requests, chosen] : imported.hosts) {
        hosts << QJsonObject{{"name", name}, {"requests", requests}, {"chosen", chosen}};
    }
    return {{"requests", static_cast<qint64>(count_with_url(imported.plan))},
            {"unsupported", QJsonArray::fromStringList(imported.unsupported)},
            {"notes", QJsonArray::fromStringList(imported.notes)},
            {"hosts", hosts}};
}

QString text_of(const ImportedPlan& imported, const QString& path) {
    QString text =
        QObject::tr("Wrote %1. Nothing was sent: read its URLs and its load before you run it.\n\n")
            .arg(path);
    text += text_row(QObject::tr("Requests"), QString::number(count_with_url(imported.plan))) +
            text_row(QObject::tr("Profile"), describe_load(imported.plan));
    for (const auto& [name, requests, chosen] : imported.hosts) {
        text += text_row(QObject::tr("Host"),
                         (chosen ? QObject::tr("%1: %2 recorded")
                                 : QObject::tr("%1: %2 recorded, and left out; --host chooses"))
                             .arg(name, QString::number(requests)));
    }
    for (const QString& note : imported.notes) {
        text += text_row(QObject::tr("Note"), note);
    }
    for (const QString& sentence : imported.unsupported) {
        text += text_row(QObject::tr("Left out"), sentence);
    }
    return text;
}

class ImportCommand final : public Command {
public:
    const char* name() const override { return "import"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Make a plan from a JMeter plan, a HAR file or a curl command; sends nothing",
                           "  kneepoint import shop.jmx --to shop.json --var threads=50\n"
                           "  kneepoint import visit.har --to visit.json --host api.shop.test");
        arguments.required("FILE", "", file_, "A JMX file, a HAR file, or a text file with a curl command");
        arguments.required("--to", "PLAN.json", to_, "The plan to write");
        arguments.flag("--force", force_, "Replace that file if it exists");
        arguments.texts("--host", "HOST", options_.hosts,
                        "HAR: keep this host's requests. May be repeated (the first page's site)");
        arguments.flag("--keep-assets", options_.keep_assets, "HAR: keep images, styles, scripts and fonts");
        arguments.flag("--keep-cookies", options_.keep_cookies, "HAR: keep the recorded cookies");
        arguments.texts("--var", "NAME=VALUE", properties_,
                        "JMX: a property, as with jmeter -J. May be repeated");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        return check_outputs({file_}, {to_})
            .and_then([&] { return check_is_new(); })
            .and_then([&] { return variables_from_flags(properties_); })
            .and_then([&](const NamedTexts& properties) {
                options_.properties = properties;
                return import_plan(file_, options_);
            })
            .and_then([&](const ImportedPlan& imported) {
                return check_outputs(files_read_by(imported.plan), {to_})
                    .and_then([&] { return save_plan(imported.plan, to_); })
                    .and_then(
                        [&] { return json_ ? print(json_of(imported)) : print(text_of(imported, to_)); });
            })
            .map([] { return Exit::Done; });
    }

private:
    Result<> check_is_new() const {
        // An empty file, as mktemp makes, holds nothing to lose.
        return force_ || QFileInfo(to_).size() == 0
                   ? Result<>()
                   : bad_input(
                         QObject::tr("%1 exists, so it is left alone. Choose another name, or add --force "
                                     "to replace it.")
                             .arg(to_));
    }

    QString file_;
    QString to_;
    ImportOptions options_;
    QStringList properties_;
    bool force_ = false;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_import_command() {
    return std::make_unique<ImportCommand>();
}

} // namespace kneepoint
