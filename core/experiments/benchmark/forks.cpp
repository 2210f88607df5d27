#include "core/experiments/benchmark/forks.h"

#include "core/plan/plan_file.h"
#include "core/plan/plan_load.h"

#include <QCborMap>
#include <QProcess>
#include <QUuid>

namespace kneepoint {
namespace {

// Encodes a fork's settings. Parent and fork are the same executable, so this format need not be stable.

QByteArray orders_for(const Benchmark& benchmark, int fork) {
    const BenchOptions& options = benchmark.options;
    QCborArray variants;
    for (Variant variant : benchmark.variants) {
        // A plan file must have a profile, though benchmarks ignore it.
        share_load(variant.plan, RateLoad{Profile({{0, 1}, {1, 1}})});
        variants << QCborArray{variant.name, plan_to_json(variant.plan, QDir::root())};
    }
    QCborArray modes;
    std::ranges::transform(options.modes, std::back_inserter(modes),
                           [](BenchMode mode) { return static_cast<int>(mode); });
    return QCborValue(QCborArray{fork, variants, modes, options.warmup.value_or(-1), options.iterations,
                                 options.seconds, options.batch, options.users, options.seed})
        .toCbor();
}

Result<Benchmark> benchmark_from(const QCborValue& orders) {
    const auto whole = [&](int index) { return static_cast<int>(orders[index].toInteger()); };
    Benchmark benchmark{{.modes = {},
                         .warmup = whole(3) < 0 ? std::nullopt : std::optional(whole(3)),
                         .iterations = whole(4),
                         .seconds = orders[5].toDouble(),
                         .batch = whole(6),
                         .users = whole(7),
                         .seed = whole(8)}};
    for (const QCborValue mode : orders[2].toArray()) {
        benchmark.options.modes.push_back(static_cast<BenchMode>(mode.toInteger()));
    }
    for (const QCborValue variant : orders[1].toArray()) {
        const auto plan = plan_from_json(QString::fromUtf8(variant[1].toByteArray()), QDir::root());
        if (!plan) {
            return failure_of(plan);
        }
        benchmark.variants.push_back({variant[0].toString(), *plan});
    }
    return benchmark;
}

QByteArray line_of(const Iteration& each) {
    QCborArray failures;
    for (const auto& [cause, count] : each.failures.entries()) {
        failures << QCborArray{static_cast<int>(cause), static_cast<qint64>(count)};
    }
    return QCborValue(QCborArray{each.fork, static_cast<int>(each.mode), each.round,
                                 static_cast<qint64>(each.variant), each.operations.to_cbor(),
                                 each.throughput, each.user_time_s, static_cast<qint64>(each.ok_vus),
                                 failures, static_cast<qint64>(each.dropped), each.busy})
               .toCbor()
               .toBase64() +
           '\n';
}

Iteration iteration_from(const QByteArray& line) {
    const QCborValue fields = QCborValue::fromCbor(QByteArray::fromBase64(line));
    Iteration each{static_cast<int>(fields[0].toInteger()),
                   static_cast<BenchMode>(fields[1].toInteger()),
                   static_cast<int>(fields[2].toInteger()),
                   static_cast<std::size_t>(fields[3].toInteger()),
                   Histogram::from_cbor(fields[4].toArray()).value_or(Histogram()),
                   fields[5].toDouble(),
                   fields[6].toDouble(),
                   fields[7].toInteger(),
                   {},
                   fields[9].toInteger(),
                   fields[10].toDouble()};
    for (const QCborValue failure : fields[8].toArray()) {
        each.failures.add(static_cast<Cause>(failure[0].toInteger()), failure[1].toInteger());
    }
    return each;
}

Result<> run_fork(const Benchmark& benchmark, int fork, const ForkSetup& setup, const StopFlag& stop,
                  const OnIteration& on_iteration) {
    QProcess process;
    process.setProcessEnvironment(setup.environment);
    process.start(setup.program, {fork_subcommand});
    if (!process.waitForStarted()) {
        return cannot_run(
            QObject::tr("A fork cannot be started from %1: %2.").arg(setup.program, process.errorString()));
    }
    process.write(orders_for(benchmark, fork));
    process.closeWriteChannel();
    while (process.state() != QProcess::NotRunning || process.canReadLine()) {
        if (stop) {
            process.kill();
            process.waitForFinished();
            return {};
        }
        process.canReadLine() ? on_iteration(iteration_from(process.readLine()))
                              : void(process.waitForReadyRead(50));
    }
    if (stop || (process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0)) {
        return {};
    }
    const QString reason =
        QString::fromUtf8(process.readAllStandardError()).trimmed().section("kneepoint: ", -1);
    return tl::unexpected(Error{process.exitCode() == 2 ? Error::Kind::BadInput : Error::Kind::CannotRun,
                                reason.isEmpty() ? QObject::tr("A fork was ended from outside.") : reason});
}

} // namespace

Result<Benchmark> run_benchmark(std::vector<Variant> variants, const BenchOptions& options,
                                const ForkSetup& setup, const StopFlag& stop,
                                const std::function<void(const Benchmark&)>& on_progress) {
    if (variants.empty() || variants.size() > BenchOptions::max_variants) {
        return bad_input(
            QObject::tr("A benchmark takes from 1 to %1 variants.").arg(BenchOptions::max_variants));
    }
    make_names_unique(variants);
    Benchmark benchmark{options, std::move(variants), QUuid::createUuid().toString(QUuid::Id128)};
    if (constexpr std::size_t max_turns = 20'000; benchmark.total_turns() > max_turns) {
        return bad_input(QObject::tr("That is %1 iterations in all. Use at most %2, and make them longer.")
                             .arg(benchmark.total_turns())
                             .arg(max_turns));
    }
    const OnIteration take = [&](const Iteration& iteration) {
        benchmark.iterations.push_back(iteration);
        if (on_progress) {
            on_progress(benchmark);
        }
    };
    for (int fork = 0; fork < std::max(1, options.forks) && !stop; ++fork) {
        const Result<> done = options.forks == 0
                                  ? measure_fork(benchmark, fork, setup.environment, stop, take)
                                  : run_fork(benchmark, fork, setup, stop, take);
        if (!done) {
            return failure_of(done);
        }
    }
    benchmark.stopped = benchmark.iterations.size() < benchmark.total_turns();
    return benchmark;
}

Result<> serve_fork(StopFlag& stop) {
    QFile input;
    input.open(stdin, QIODevice::ReadOnly);
    const QCborValue orders = QCborValue::fromCbor(input.readAll());
    return benchmark_from(orders).and_then([&](const Benchmark& benchmark) {
        return measure_fork(benchmark, static_cast<int>(orders[0].toInteger()),
                            QProcessEnvironment::systemEnvironment(), stop, [&](const Iteration& iteration) {
                                // Stop sending load if the parent no longer reads the results.
                                stop = std::fputs(line_of(iteration).constData(), stdout) < 0 ||
                                       std::fflush(stdout) != 0;
                            });
    });
}

} // namespace kneepoint
