#include "core/compare/sources.h"

#include "core/base/files.h"
#include "core/compare/jmh_reader.h"
#include "core/store/run_file.h"

#include <QFileInfo>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

Result<std::vector<Dataset>> read_source(const Source& source, const SourceOptions& options) {
    if (!source.text && looks_like_run_file(source.name)) {
        return bad_input(QObject::tr("%1 is a run, which is one observation. Compare two runs alone, or "
                                     "groups of them, as with --baseline and --candidate.")
                             .arg(source.name));
    }
    return (source.text ? Result<QString>(*source.text) : read_text_file(source.name, largest_source_bytes))
        .and_then([&](QString text) {
            // A log of a build keeps the terminal's colour codes.
            static const QRegularExpression colour_code(R"(\x1b\[[\d;]*[mK])");
            text.remove(colour_code).replace("\r\n", "\n").replace('\r', '\n');
            if (!looks_like_jmh(text)) {
                return read_numbers(text, source.text ? source.name : QFileInfo(source.name).fileName(),
                                    source.name, options.numbers);
            }
            return read_jmh(text, source.name).map([&](std::vector<Dataset> datasets) {
                std::erase_if(datasets, [&](const Dataset& dataset) {
                    return !dataset.key.contains(options.only, Qt::CaseInsensitive);
                });
                return datasets;
            });
        });
}

Result<Comparison> compare_sources(const std::vector<Source>& sources, const SourceOptions& reading,
                                   const CompareOptions& options) {
    std::vector<Dataset> all;
    for (const Source& source : sources) {
        auto datasets = read_source(source, reading);
        if (!datasets) {
            return failure_of(datasets);
        }
        const QString file = QFileInfo(source.name).fileName();
        const bool is_unique = std::ranges::count(sources, file, [](const Source& each) {
                                   return QFileInfo(each.name).fileName();
                               }) == 1;
        for (Dataset& dataset : *datasets) {
            if (const auto comparable = check_comparable(dataset); !comparable) {
                return failure_of(comparable);
            }
            const QString origin = is_unique ? file : source.name;
            dataset.name = dataset.name == file ? origin
                           : sources.size() > 1 ? origin + ": " + dataset.name
                                                : dataset.name;
            all.push_back(std::move(dataset));
        }
    }
    return compare(std::move(all), options).and_then([](Comparison comparison) -> Result<Comparison> {
        if (!comparison.contrasts.empty()) {
            return comparison;
        }
        const std::vector<Dataset>& read = comparison.datasets;
        return bad_input(
            read.size() < 2
                ? QObject::tr("A comparison needs two datasets, and this is %1. Add another.")
                      .arg(read.size())
                : QObject::tr("%1 is in %2 mode, but %3 is in %4. Compare measurements of one kind.")
                      .arg(read[0].place, read[0].mode, read[1].place, read[1].mode));
    });
}

} // namespace kneepoint
