#pragma once

#include "tests/support/servers.h"

// Other people's servers, each with an application that sleeps for `?seconds=0.1` and then responds. Sleep
// takes no core, so many of them can be full at once on a small machine.
namespace kneepoint::test {

/// Synchronous workers, which first compute for `&cpu=0.01` seconds. Other requests wait in the listen
/// backlog, and are served even if their client left.
class Gunicorn : public ServerProcess {
public:
    explicit Gunicorn(int workers);
};

/// A pool of threads, with Tomcat's own unbounded queue.
class Tomcat : public ServerProcess {
public:
    explicit Tomcat(int threads);
};

/// PHP-FPM's static pool behind nginx, which responds with 502 once `backlog` requests wait. `/status` is its
/// status page.
class PhpBehindNginx : public ServerProcess {
public:
    PhpBehindNginx(int children, int backlog);

private:
    class Fpm : public ServerProcess {
    public:
        Fpm(int children, int backlog);

        QString socket() const { return file("fpm.socket"); }
        QString script() const { return file("sleep.php"); }
    };

    Fpm fpm_;
};

/// nginx's token buckets, which respond with 429 once a burst of `burst_s` times their rate is used up.
/// `/pay` has a bucket of its own.
class NginxLimiter : public ServerProcess {
public:
    NginxLimiter(int rate_per_s, int pay_rate_per_s, int burst_s);
};

/// HAProxy lets `at_once` requests through. The rest wait up to a second, and then get 503. `/pay` has a
/// pool of its own.
class HaproxyPools : public ServerProcess {
public:
    HaproxyPools(int at_once, int pay_at_once);

private:
    class Backend : public ServerProcess {
    public:
        Backend();
    };

    Backend backend_;
};

} // namespace kneepoint::test
