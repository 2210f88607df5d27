#pragma once

#include "core/platform/reactor.h"

namespace kneepoint {

/// A reactor that learns which descriptors are ready, and then makes a system call for each.
class ReadinessReactor : public Reactor {
public:
    struct Readiness {
        bool to_read = false;
        bool to_write = false;

        bool operator==(const Readiness&) const = default;
    };

    class Watcher {
    public:
        /// An error counts as both kinds.
        virtual void on_ready(Readiness ready) = 0;

        Readiness interest;

    protected:
        ~Watcher() = default;
    };

    std::unique_ptr<Socket> make_socket(Socket::Owner& owner) final;
    /// Takes over a descriptor that was accepted, and does not block.
    std::unique_ptr<Socket> adopt(int descriptor, Socket::Owner& owner);
    /// End the interest before the descriptor is closed.
    void watch(int descriptor, Watcher& watcher, Readiness interest);

protected:
    /// `watcher` still has its earlier interest.
    virtual void change_watch(int descriptor, Watcher& watcher, Readiness interest) = 0;
    std::size_t open_sockets() const final { return watched_; }

private:
    std::size_t watched_ = 0;
};

/// On epoll where there is one, so that idle sockets cost nothing. Otherwise the portable one.
std::unique_ptr<ReadinessReactor> make_readiness_reactor();
/// On POSIX's `poll`, which counts whole milliseconds, and costs time for every open socket.
std::unique_ptr<ReadinessReactor> make_portable_reactor();

} // namespace kneepoint
