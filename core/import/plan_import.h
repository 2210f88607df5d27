#pragma once

#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint {

struct ImportOptions {
    /// The hosts to keep from a HAR file. Empty for the first page's site.
    QStringList hosts;
    bool keep_assets = false;
    bool keep_cookies = false;
    /// For a JMeter plan, as `jmeter -J` gives them.
    NamedTexts properties;
};

struct ImportedHost {
    QString name;
    int requests = 0;
    bool chosen = false;
};

struct ImportedPlan {
    /// May not be runnable yet: a JMeter plan with no HTTP sampler keeps its load, on requests with no URL.
    Plan plan;
    /// A sentence for each thing that is not carried over, by name.
    QStringList unsupported;
    /// Conversions worth knowing.
    QStringList notes;
    /// Filled only for a HAR file.
    std::vector<ImportedHost> hosts;
    /// Whether the file gave the profile. Otherwise the plan has a small ramp.
    bool has_load = false;
};

/// Tells a JMeter plan, a HAR file and a curl command apart by content. It sends nothing and runs nothing.
/// Errors name the file.
Result<ImportedPlan> import_plan(const QString& path, const ImportOptions& options = {});

bool is_curl_command(const QString& text);
/// The files that the command names are relative to `folder`.
Result<ImportedPlan> import_curl(const QString& command, const QDir& folder);

} // namespace kneepoint
