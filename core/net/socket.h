#pragma once

#include <QHostAddress>
#include <QSocketNotifier>

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kneepoint {

/// A TCP socket that never blocks. Unlike QTcpSocket, it tells a reset from an orderly close, and knows how
/// much of what it sent has reached the peer.
class Socket {
public:
    /// These are called from the thread's event loop, and never after `close`.
    class Owner {
    public:
        /// `error` is an errno value, or 0.
        virtual void connect_finished(int error) = 0;
        virtual void readable() = 0;
        /// Some of the unsent bytes have been sent.
        virtual void writable() = 0;

    protected:
        ~Owner() = default;
    };

    enum class End { NotYet, Closed, Reset };

    explicit Socket(Owner& owner) : owner_(owner) {}
    ~Socket() { close(); }
    Q_DISABLE_COPY_MOVE(Socket)

    /// Returns an errno value, or 0 if `connect_finished` will follow.
    int connect(const QHostAddress& address, quint16 port);
    /// Closes with a reset, which frees the port at once where an orderly close holds it for a minute.
    void close();

    /// Reads once. With no bytes, `end` may have changed.
    std::string_view receive(std::span<char> buffer);
    End end() const { return end_; }
    /// Whether the peer has sent a reset after closing, as it does if it left bytes unread.
    bool was_reset_since_end() const;

    /// Keeps what the system does not take at once. A failure shows when the socket is next read, so that a
    /// response that came before it is not lost.
    void send(std::string_view bytes);
    bool can_send() const { return send_error_ == 0; }
    qint64 unsent_bytes() const { return std::ssize(unsent_); }
    /// All that `send` was given.
    qint64 sent_bytes() const { return sent_bytes_; }
    /// How many of those the peer's system has acknowledged. Where our system does not tell, all that it
    /// took.
    qint64 acknowledged_bytes() const;

private:
    class Notifier final : public QSocketNotifier {
    public:
        Notifier(Socket& socket, Type type) : QSocketNotifier(type), socket_(socket) {}

    private:
        bool event(QEvent* event) override;

        Socket& socket_;
    };

    void on_writable();
    /// Returns the bytes that the system did not take.
    std::string_view write(std::string_view bytes);

    Owner& owner_;
    int descriptor_ = -1;
    Notifier reading_{*this, QSocketNotifier::Read};
    Notifier writing_{*this, QSocketNotifier::Write};
    std::string unsent_;
    qint64 sent_bytes_ = 0;
    qint64 written_bytes_ = 0;
    int send_error_ = 0;
    End end_ = End::NotYet;
    bool is_connected_ = false;
};

} // namespace kneepoint
