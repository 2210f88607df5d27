#pragma once

#include "core/plan/plan.h"

#include <QHash>

#include <functional>

namespace kneepoint {

struct ImportOptions {
    /// The hosts to keep from a recording or a log. Empty for the tested site.
    QStringList hosts;
    bool keep_assets = false;
    bool keep_cookies = false;
    /// Values for variables. For a JMeter plan, also properties, as `jmeter -J` gives them.
    NamedTexts values;
    /// Where the tested site's requests are to go. Empty for where the file says.
    QString base;

    // Patterns for the labels of items. The first two narrow those that are kept by default.
    QStringList only;
    QStringList except;
    QStringList also;
    /// By an item's key. These win over the patterns.
    QHash<int, bool> choices;
    /// Leaves out the operations of an OpenAPI file that need a value which nobody gave.
    bool skips_missing = false;

    // For the profile of a log.
    std::optional<double> seconds;
    double scale = 1;
};

struct ImportedHost {
    QString name;
    int requests = 0;
    bool chosen = false;
    bool is_identity_provider = false;
};

/// A request, an operation or a kind of URL, which the user may keep or leave out.
struct ImportItem {
    /// The same whatever the options.
    int key = 0;
    QString label;
    QString detail;
    bool chosen = true;
};

/// A value that the plan takes from a response, where the recording had it written out.
struct Correlation {
    QString name;
    /// The names of steps.
    QString from;
    QStringList used_in;
    Extractor extractor;
};

/// The content of one of the plan's data files, until the plan is saved.
struct MadeFile {
    /// Follows the plan's own name, as `.users.csv` does.
    QString ending;
    QByteArray content;
};

struct ImportedPlan {
    enum class Kind { Script, Recording, OpenApi, Postman, AccessLog };

    /// May not be runnable yet: a JMeter plan with no HTTP sampler keeps its load, on requests with no URL.
    Plan plan;
    Kind kind = Kind::Script;
    /// A sentence for each thing that is not carried over, by name.
    QStringList unsupported;
    /// Conversions worth knowing.
    QStringList notes;
    /// Filled only for a recording.
    std::vector<ImportedHost> hosts;
    /// Whether the file gave the profile. Otherwise the plan has a small ramp.
    bool has_load = false;

    std::vector<ImportItem> items;
    std::vector<Correlation> correlations;
    /// A sentence for each value that looks dynamic and has no source. None quotes the value.
    QStringList unresolved;
    /// The variables that must be given before a run.
    QStringList missing;
    /// One for each of `plan.data`, or none.
    std::vector<MadeFile> files;
    /// Why the chosen items make no plan. Other choices may.
    QString refusal;
};

/// Files that have been read. It may be called again and again, from any thread.
using ImportSource = std::function<Result<ImportedPlan>(const ImportOptions&)>;

/// Lists an item, whose `chosen` is the default, and returns whether it is kept.
bool offer(ImportItem item, const ImportOptions& options, ImportedPlan& imported);

/// Sets `refusal` if no item is chosen, or too many are.
bool has_usable_choice(ImportedPlan& imported);

/// A name that a variable can have, and that no generated value has.
QString variable_name_for(const QString& text);
QString reference_to(const QString& name);
/// Replaces a variable of that name.
void set_variable(Value::Object& variables, const QString& name, const Value& value);

/// The names that the plan uses before anything gives them, given that it reads no data file.
QStringList missing_values(const Plan& plan);

QByteArray csv_line(const QByteArrayList& cells);
void add_data_file(MadeFile file, DataSource::Order order, ImportedPlan& imported);

} // namespace kneepoint
