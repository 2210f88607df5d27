#pragma once

#include "core/plan/plan.h"

class QProcessEnvironment;
class QWidget;

namespace kneepoint {

// Questions to ask before anything is sent. Each returns false if the user cancels.

/// Asks before `load` is sent to hosts other than this machine. An accepted host is remembered.
bool may_load_hosts(QWidget* parent, const Plan& plan, const QProcessEnvironment& environment,
                    const QString& load);
/// Describes an experiment's load, for `may_load_hosts`.
QString load_of_up_to(double peak_rate, double max_vus);

/// Shows the commands of the plan's events, before every run that has any.
bool may_run_commands(QWidget* parent, const Plan& plan);

/// Asks for each `${env:NAME}` that has no value and is not `known_elsewhere`. They are kept only in
/// `environment`.
bool gather_secrets(QWidget* parent, const Plan& plan, QProcessEnvironment& environment,
                    const QStringList& known_elsewhere = {});

} // namespace kneepoint
