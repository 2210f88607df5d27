#include "core/platform/readiness_reactor.h"

#include "core/platform/system_socket.h"

#include <array>
#include <cerrno>

#include <sys/socket.h>
#include <unistd.h>

namespace kneepoint {
namespace {

class ReadySocket final : public SystemSocket, ReadinessReactor::Watcher {
public:
    ReadySocket(ReadinessReactor& reactor, Owner& owner, int connected = -1)
        : SystemSocket(owner), reactor_(reactor), is_connected_(connected >= 0) {
        descriptor_ = connected;
        want({.to_read = is_connected_});
    }
    ~ReadySocket() override { ReadySocket::close(); }

    void close() override {
        if (descriptor_ >= 0) {
            want({});
            ::close(std::exchange(descriptor_, -1));
        }
    }

private:
    void want(ReadinessReactor::Readiness readiness) { reactor_.watch(descriptor_, *this, readiness); }
    void await_connection() override { want({.to_write = true}); }

    void on_ready(ReadinessReactor::Readiness ready) override {
        if (!is_connected_ && interest.to_write) {
            const int error = pending_error();
            is_connected_ = error == 0;
            want({.to_read = is_connected_});
            owner_.connect_finished(error);
            return;
        }
        if (ready.to_read && interest.to_read) {
            receive();
        }
        if (ready.to_write && interest.to_write) {
            unsent_.erase(0, unsent_.size() - write(unsent_).size());
            want({interest.to_read, !unsent_.empty()});
            owner_.writable();
        }
    }

    /// Reads only once. If more is waiting, the socket is ready again after the others have had their turn.
    void receive() {
        static thread_local std::array<char, 64 << 10> buffer;
        const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), 0);
        if (size > 0) {
            owner_.received({buffer.data(), static_cast<std::size_t>(size)});
        } else if (const int error = size == 0 ? 0 : errno; error != EAGAIN && error != EINTR) {
            want({});
            owner_.ended(end_after(error));
        }
    }

    void transmit(std::string_view bytes) override {
        if (const std::string_view rest = unsent_.empty() ? write(bytes) : bytes; !rest.empty()) {
            unsent_ += rest;
            want({interest.to_read, true});
        }
    }

    /// Returns the bytes that are still to be sent.
    std::string_view write(std::string_view bytes) {
        const ssize_t size = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (size >= 0) {
            written_bytes_ += size;
            return bytes.substr(size);
        }
        if (errno == EAGAIN || errno == EINTR) {
            return bytes;
        }
        send_error_ = errno;
        return {};
    }

    ReadinessReactor& reactor_;
    std::string unsent_;
    bool is_connected_;
};

} // namespace

std::unique_ptr<Socket> ReadinessReactor::make_socket(Socket::Owner& owner) {
    return std::make_unique<ReadySocket>(*this, owner);
}

std::unique_ptr<Socket> ReadinessReactor::adopt(int descriptor, Socket::Owner& owner) {
    return std::make_unique<ReadySocket>(*this, owner, descriptor);
}

void ReadinessReactor::watch(int descriptor, Watcher& watcher, Readiness interest) {
    if (interest != watcher.interest) {
        watched_ += watcher.interest == Readiness() ? 1 : 0;
        watched_ -= interest == Readiness() ? 1 : 0;
        change_watch(descriptor, watcher, interest);
        watcher.interest = interest;
    }
}

} // namespace kneepoint
