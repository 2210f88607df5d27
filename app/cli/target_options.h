#pragma once

#include "app/cli/command.h"
#include "core/plan/plan.h"

namespace kneepoint {

/// TARGET, a URL or a file with a plan, and the flags that change its requests.
class TargetOptions {
public:
    void declare(Arguments& arguments);
    /// For a command with several targets, each of which gets the flags through `for_target`.
    void declare_flags(Arguments& arguments);
    TargetOptions for_target(const QString& target) const;

    /// The plan with the flags applied and its settings checked. A URL gives a plan with no profile. Its
    /// method is POST if it has a body, or if `gets_body` says that one is added later.
    /// `finish` applies the command's own flags. Keys that then have no effect get a warning.
    Result<Plan> plan(bool gets_body = false, const std::function<Result<Plan>(Plan)>& finish = {}) const;
    /// Empty for a URL.
    QString file() const;
    /// Prefixes the error with the file and the key, if it is about a key of the plan file.
    Error located(const Error& error) const;

    /// The default name for a run of this target.
    QString name() const;

private:
    Result<> apply_to(Request& request) const;
    Result<> apply_connections(Plan& plan) const;
    Result<> apply_values(Plan& plan) const;
    Result<> check_files(const Plan& plan) const;
    void warn_of_unused(const Plan& plan) const;

    QString target_;
    std::optional<QString> method_;
    QStringList headers_;
    std::optional<QString> body_;
    QStringList variables_;
    std::optional<QString> environment_;
    QStringList thresholds_;
    std::optional<QString> proxy_;
    bool follow_redirects_ = false;
    std::optional<double> timeout_s_;
    std::optional<int> retries_;
    std::optional<int> threads_;
    std::optional<int> max_connections_;
    std::optional<QString> think_;
    std::optional<QString> http_;
    std::optional<QString> connections_;
    bool no_keep_alive_ = false;
    QStringList resolve_;
    std::optional<QString> ca_file_;
    std::optional<QString> cert_file_;
    std::optional<QString> key_file_;
    bool no_session_reuse_ = false;
    bool insecure_ = false;
    bool allow_files_ = false;
};

/// Reads the values of `--var`.
Result<NamedTexts> variables_from_flags(const QStringList& texts);

/// Reads the values of `--threshold`.
Result<std::vector<Threshold>> thresholds_from_flags(const QStringList& texts);

/// Reads the value of `--profile`. An error names the flag.
Result<Profile> profile_from_flag(const QString& text);
/// The same, for levels in VU/s. Fails unless the profile starts at least one VU.
Result<Profile> rate_profile_from_flag(const QString& text);

extern const char* const profile_help;

} // namespace kneepoint
