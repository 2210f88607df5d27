#include "core/run/run_storage.h"

#include "core/store/history.h"

#include <QFileInfo>

namespace kneepoint {

Result<RunStorage> RunStorage::create(const QString& path, const StoreOptions& options, const RunInfo& info,
                                      const Plan& plan, const std::optional<Forecast>& forecast) {
    RunStorage storage(path, options);
    if (path.isEmpty() && !options.in_history) {
        return storage;
    }
    const Result<> created =
        (options.in_history ? prepare_history(options.keeping.history) : Result<>())
            .and_then([&] { return RunWriter::create(path, info, plan, forecast, options.keeping); })
            .map([&](RunWriter writer) { storage.writer_ = std::move(writer); });
    if (!created && !options.in_history) {
        return failure_of(created);
    }
    if (!created) {
        storage.failure_ = created.error();
        storage.warn_once();
    }
    return storage;
}

bool RunStorage::is_due(const RunInfo& info) const {
    return info.observed_s >= std::floor(stored_until_s_) + 1;
}

void RunStorage::store(Collector& collector, const RunInfo& info, const SharedReport& report) {
    stored_until_s_ = info.observed_s;
    if (!writer_) {
        collector.take_changed();
        return;
    }
    const Result<> committed =
        writer_->commit(collector, info, report ? headline_to_store(*report) : QString());
    const bool failed_before = failure_.has_value();
    failure_ = committed ? std::nullopt : std::optional(committed.error());
    if (failure_ && failed_before && info.state == RunState::Running) {
        warn_once();
    }
}

void RunStorage::change_plan(const Plan& plan) {
    if (writer_) {
        writer_->change_plan(plan);
    }
}

void RunStorage::add_reading(const Reading& reading) {
    if (writer_) {
        writer_->add_reading(reading);
    }
}

Stored RunStorage::finish() {
    Stored stored{.replaced_to = writer_ ? writer_->replaced_to() : QString(), .failure = failure_};
    if (!stored.failure) {
        stored.saved_to = writer_ ? QFileInfo(path_).absoluteFilePath() : QString();
    } else if (!writer_) {
        stored.failure->message += ' ' + QObject::tr("The run was not saved.");
    } else {
        stored.saved_to = rescue();
        stored.failure->message +=
            ' ' + (stored.saved_to.isEmpty()
                       ? QObject::tr("The file lacks the end of the run.")
                       : QObject::tr("The whole run is in %1 instead.").arg(stored.saved_to));
    }
    writer_.reset();
    return stored;
}

QString RunStorage::rescue() {
    const QString other =
        options_.in_history ? QString() : new_run_path(options_.keeping.history, options_.keeping.keep);
    return !other.isEmpty() && writer_->rescue_to(other) ? other : QString();
}

void RunStorage::warn_once() {
    if (const auto warn = std::exchange(options_.warn, nullptr)) {
        warn(failure_->message + ' ' +
             (writer_ ? QObject::tr("The test goes on, and its results are written as soon as they can be.")
                      : QObject::tr("The test goes on, but is not saved.")));
    }
}

} // namespace kneepoint
