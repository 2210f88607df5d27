#pragma once

#include "core/plan/plan.h"

#include <memory>
#include <string_view>

struct ssl_ctx_st;
struct ssl_session_st;
struct ssl_st;
struct bio_st;

namespace kneepoint {

/// The trusted CAs, the client certificate and the protocol to offer. All connections and threads share one.
using TlsContext = std::shared_ptr<ssl_ctx_st>;
/// A TLS session that a new connection can resume.
using TlsTicket = std::shared_ptr<ssl_session_st>;

Result<TlsContext> make_tls_context(const TlsOptions& options, HttpVersion version);

/// The client's side of TLS, on OpenSSL, with no socket: bytes in and bytes out.
class TlsSession {
public:
    enum class Progress { NeedsMore, Done, Closed, Failed };

    /// With `ticket`, resumes that session and stores the server's next ticket there.
    TlsSession(const TlsContext& context, const QString& host, TlsTicket* ticket);
    ~TlsSession();
    Q_DISABLE_COPY_MOVE(TlsSession)

    /// Takes encrypted bytes from the peer.
    void feed(std::string_view bytes);
    Progress handshake();
    /// On `Done`, `text` is valid until this thread's next call.
    Progress read(std::string_view& text);
    bool write(std::string_view text);
    /// Encrypted bytes to send to the peer, valid until this thread's next call.
    std::string_view take_output();

    /// What ALPN agreed on.
    std::string_view protocol() const;
    /// The reason for the last `Failed`.
    const QString& fault() const { return fault_; }

private:
    Progress progress_of(int result);

    ssl_st* ssl_;
    bio_st* input_;
    bio_st* output_;
    QString fault_;
};

} // namespace kneepoint
