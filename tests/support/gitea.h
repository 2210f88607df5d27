#pragma once

#include "tests/support/servers.h"

namespace kneepoint::test {

/// Gitea on SQLite. The user `ann` has the repository `rocket`, with a few issues.
class Gitea : public ServerProcess {
public:
    static constexpr auto password = "Launch-1-pw";

    /// Debian has no Gitea. `./dev test` installs it only where micromamba is at hand.
    static bool is_installed();

    Gitea();

    void add_user(const QString& name, const QString& own_password) const;

    // By Gitea's own count.
    int issues() const;
    /// Up to 50.
    int issues_by(const QString& user) const;

private:
    QByteArray call(const QString& path, const QString& posted = {}) const;
};

} // namespace kneepoint::test
