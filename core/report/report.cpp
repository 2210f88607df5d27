#include "core/report/report.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

SharedReport analyse(Run run) {
    Analysis analysis = analysis_of(run);
    Wording wording = word_verdict(run, analysis);
    return std::make_shared<Report>(Report{std::move(analysis), std::move(run), std::move(wording)});
}

QString headline_to_store(const Report& report) {
    const FixedLocale for_a_file;
    return word_verdict(report.run, report.verdict, {}).headline;
}

Result<Predictor> predictor_of(const Report& report) {
    auto predictor = build_predictor(report.run, report);
    if (predictor) {
        return std::move(*predictor);
    }
    switch (predictor.error()) {
    case NoPredictor::LoadIsNoRate:
        return bad_input(
            QObject::tr("This run's profile is in %1, and the models predict rates. Run a ramp in VU/s.")
                .arg(label_of(unit_of(report.run.plan))));
    case NoPredictor::NoModelFits:
        return bad_input(
            QObject::tr("No model fits this run, so it predicts nothing. A longer ramp from 0 to a "
                        "little past the breaking point may be fitted."));
    case NoPredictor::TooLittleData:
        return bad_input(QObject::tr("This run gives the models too little to predict from: \"%1\". Run a "
                                     "ramp from 0 to past the breaking point.")
                             .arg(report.wording.headline));
    }
    Q_UNREACHABLE();
}

} // namespace kneepoint
