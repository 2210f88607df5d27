#pragma once

#include "ui/charts/export/picture.h"
#include "ui/kit/page.h"

namespace kneepoint {

/// A page whose charts can be exported.
class ChartPage : public Page {
public:
    /// The charts as the page shows them now.
    virtual Sheet sheet() const = 0;
};

} // namespace kneepoint
