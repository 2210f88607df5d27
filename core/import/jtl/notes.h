#pragma once

#include "core/import/jtl/intake.h"
#include "core/import/jtl/survey.h"

namespace kneepoint::jtl {

/// How a file is interpreted, from the options and from what the file shows.
struct Reading {
    bool as_users = false;
    Stamps stamps = Stamps::Start;
    /// Timestamps have no milliseconds, so each second's samples are spread over it.
    bool spreads_seconds = false;
    Selection selection;
};

/// Tells the user of each choice that was made for them, and of each row that was not counted.
QStringList notes_on(const Intake& intake, const Survey& survey, const Reading& reading,
                     const JtlOptions& options, std::int64_t dropped);

} // namespace kneepoint::jtl
