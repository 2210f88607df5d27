#include "app/cli/console.h"
#include "app/cli/import_output.h"
#include "core/base/files.h"
#include "core/import/plan_import.h"
#include "core/platform/system.h"
#include "core/record/browser.h"
#include "core/record/visit_recorder.h"

#include <QFileInfo>

namespace kneepoint {
namespace {

class RecordCommand final : public Command {
public:
    const char* name() const override { return "record"; }

    void declare(Arguments& arguments) override {
        arguments.describe("Make a plan from what you do in Chromium or Chrome",
                           "  kneepoint record http://localhost:3000 --to visit.json");
        arguments.required("URL", "", url_, "The first page");
        output_.declare(arguments);
        arguments.text("--har", "FILE", har_,
                       "Also keep the recording, with its passwords and cookies, to import again");
    }

    Result<Exit> run() override {
        return output_.prepare(har_ ? QStringList(*har_) : QStringList())
            .and_then([&]() -> Result<> {
                return !har_ ? Result<>()
                       : QFileInfo(*har_).size() == 0
                           ? check_writable(*har_)
                           : bad_input(QObject::tr("%1 exists, so it is left alone. Choose another name.")
                                           .arg(*har_));
            })
            .and_then([&] { return parse_url(url_); })
            .and_then([](const QUrl&) { return find_browser(); })
            .and_then([&](const QString&) {
                warn(QObject::tr("Recording. Close the browser, or press Ctrl-C here, when you are done."));
                return record_visit(url_, catch_interrupts(), warn);
            })
            .and_then([&](const QJsonDocument& visit) {
                return (har_ ? write_file(*har_, visit.toJson(), Readers::OwnerOnly) : Result<>())
                    .and_then([&] { return open_recording(visit); })
                    .and_then([&](const ImportSource& source) { return output_.write(source); })
                    .map_error(
                        [&](Error error) { return har_ ? error : keep_after(std::move(error), visit); });
            });
    }

private:
    /// The user should not have to click through it all again.
    Error keep_after(Error error, const QJsonDocument& visit) const {
        const QString path = output_.path() + ".har";
        if (!QFileInfo::exists(path) && write_file(path, visit.toJson(), Readers::OwnerOnly)) {
            error.message +=
                ' ' + QObject::tr("The recording is kept in %1, for `kneepoint import`.").arg(path);
        }
        return error;
    }

    QString url_;
    std::optional<QString> har_;
    ImportOutput output_;
};

} // namespace

std::unique_ptr<Command> make_record_command() {
    return std::make_unique<RecordCommand>();
}

} // namespace kneepoint
