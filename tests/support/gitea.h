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

    /// By Gitea's own count.
    int issues() const;

private:
    QByteArray call(const QString& path, const QString& posted = {}) const;
};

} // namespace kneepoint::test
