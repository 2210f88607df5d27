#pragma once

#include "core/import/jtl/intake.h"
#include "core/import/jtl/text_source.h"

namespace kneepoint::jtl {

// Each reads an open source to its end.
Result<> read_csv(TextSource& source, Intake& intake);
Result<> read_xml(TextSource& source, Intake& intake);

} // namespace kneepoint::jtl
