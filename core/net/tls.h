#pragma once

#include "core/plan/plan.h"

#include <memory>
#include <string_view>

struct ssl_ctx_st;
struct ssl_session_st;
struct ssl_st;
struct bio_st;

namespace kneepoint {

/// Authorities, the client's certificate and the protocol to offer. All connections and threads share one.
using TlsContext = std::shared_ptr<ssl_ctx_st>;
/// What a new connection resumes.
using TlsTicket = std::shared_ptr<ssl_session_st>;

Result<TlsContext> make_tls_context(const TlsOptions& options, HttpVersion version);

/// The client's side of TLS, on OpenSSL, with no socket: bytes in and bytes out.
class TlsSession {
public:
    enum class Progress { NeedsMore, Done, Closed, Failed };

    /// With `ticket`, it resumes that session, and keeps the next one there.
    TlsSession(const TlsContext& context, const QString& host, TlsTicket* ticket);
    ~TlsSession();
    Q_DISABLE_COPY_MOVE(TlsSession)

    /// From the peer.
    void feed(std::string_view bytes);
    Progress shake_hands();
    /// With `Done`, `text` lasts until this thread's next call.
    Progress read(std::string_view& text);
    bool write(std::string_view text);
    /// For the peer. It lasts until this thread's next call.
    std::string_view take_output();

    /// What ALPN agreed on.
    std::string_view protocol() const;
    /// After `Failed`.
    const QString& fault() const { return fault_; }

private:
    Progress progress_of(int result);

    ssl_st* ssl_;
    bio_st* input_;
    bio_st* output_;
    QString fault_;
};

} // namespace kneepoint
