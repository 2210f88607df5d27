#include "core/net/tls.h"

#include <QFile>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace kneepoint {
namespace {

int keep_ticket(SSL* ssl, SSL_SESSION* session) {
    if (auto* ticket = static_cast<TlsTicket*>(SSL_get_app_data(ssl))) {
        // Keep a copy, since OpenSSL invalidates the original when its connection ends abruptly.
        ticket->reset(SSL_SESSION_dup(session), SSL_SESSION_free);
    }
    return 0;
}

Result<> load_files(SSL_CTX* context, const TlsOptions& options) {
    const QString no_certificate = QObject::tr("No certificate can be read from %1. Name a PEM file.");
    if (options.ca_file.isEmpty() && !options.insecure) {
        SSL_CTX_set_default_verify_paths(context);
    } else if (!options.ca_file.isEmpty() &&
               SSL_CTX_load_verify_file(context, QFile::encodeName(options.ca_file)) != 1) {
        return bad_input(no_certificate.arg(options.ca_file), "tls.ca_file");
    }
    if (options.cert_file.isEmpty()) {
        return {};
    }
    if (SSL_CTX_use_certificate_chain_file(context, QFile::encodeName(options.cert_file)) != 1) {
        return bad_input(no_certificate.arg(options.cert_file), "tls.cert_file");
    }
    const QString key_file = options.key_file.isEmpty() ? options.cert_file : options.key_file;
    const bool loaded =
        SSL_CTX_use_PrivateKey_file(context, QFile::encodeName(key_file), SSL_FILETYPE_PEM) == 1;
    // A wrong key shows in two ways: one of another type loads and fails the check, and one of the same type
    // fails to load.
    if (loaded ? SSL_CTX_check_private_key(context) != 1
               : ERR_GET_LIB(ERR_peek_last_error()) == ERR_LIB_X509) {
        return bad_input(QObject::tr("The key in %1 does not match the client certificate. Name its own key.")
                             .arg(key_file),
                         "tls.key_file");
    }
    if (!loaded) {
        return bad_input(QObject::tr("No private key for the client certificate can be read from %1. Name "
                                     "its PEM file, with no passphrase.")
                             .arg(key_file),
                         "tls.key_file");
    }
    return {};
}

} // namespace

Result<TlsContext> make_tls_context(const TlsOptions& options, HttpVersion version) {
    const TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    if (!context) {
        return cannot_run(QObject::tr("OpenSSL cannot be set up. Check its configuration."));
    }
    SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    // A server may ask for the client certificate only once it has seen the path (RFC 8446, 4.6.2).
    SSL_CTX_set_post_handshake_auth(context.get(), 1);
    SSL_CTX_set_verify(context.get(), options.insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, nullptr);
    // Trust the certificates in the user's CA file even if they are not roots.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
    SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
    SSL_CTX_sess_set_new_cb(context.get(), keep_ticket);
    // Without this callback, OpenSSL would ask for a passphrase on the terminal.
    SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
    const std::string_view offer = version == HttpVersion::Http2 ? "\2h2" : "\10http/1.1";
    SSL_CTX_set_alpn_protos(context.get(), reinterpret_cast<const unsigned char*>(offer.data()),
                            offer.size());
    const Result<> loaded = load_files(context.get(), options);
    ERR_clear_error();
    return loaded.map([&] { return context; });
}

TlsSession::TlsSession(const TlsContext& context, const QString& host, TlsTicket* ticket)
    : ssl_(SSL_new(context.get())), input_(BIO_new(BIO_s_mem())), output_(BIO_new(BIO_s_mem())) {
    SSL_set_bio(ssl_, input_, output_);
    SSL_set_connect_state(ssl_);
    SSL_set_app_data(ssl_, ticket);
    QByteArray name = host.toLatin1();
    if (name.endsWith('.')) {
        name.chop(1);
    }
    // RFC 6066: an IP address must not be sent as the server name.
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_), name) != 1) {
        SSL_set_hostflags(ssl_, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
        SSL_set1_host(ssl_, name);
        SSL_set_tlsext_host_name(ssl_, name.data());
    }
    if (ticket != nullptr && *ticket) {
        // Pass a copy, since OpenSSL invalidates a TLS 1.3 session once it has been used.
        SSL_set_session(ssl_, TlsTicket(SSL_SESSION_dup(ticket->get()), SSL_SESSION_free).get());
    }
}

TlsSession::~TlsSession() {
    SSL_free(ssl_);
}

void TlsSession::feed(std::string_view bytes) {
    BIO_write(input_, bytes.data(), static_cast<int>(bytes.size()));
}

TlsSession::Progress TlsSession::progress_of(int result) {
    const int error = result > 0 ? SSL_ERROR_NONE : SSL_get_error(ssl_, result);
    if (error == SSL_ERROR_NONE || error == SSL_ERROR_WANT_READ) {
        return result > 0 ? Progress::Done : Progress::NeedsMore;
    }
    const bool distrusted = ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_CERTIFICATE_VERIFY_FAILED;
    fault_ = distrusted ? X509_verify_cert_error_string(SSL_get_verify_result(ssl_))
                        : ERR_reason_error_string(ERR_peek_last_error());
    // Errors left in this thread's OpenSSL queue would be blamed on the next connection.
    ERR_clear_error();
    return error == SSL_ERROR_ZERO_RETURN ? Progress::Closed : Progress::Failed;
}

TlsSession::Progress TlsSession::handshake() {
    ERR_clear_error();
    return progress_of(SSL_do_handshake(ssl_));
}

TlsSession::Progress TlsSession::read(std::string_view& text) {
    static thread_local std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> buffer;
    // Skip an SSL_read that would find nothing: it costs nearly as much as one that finds data.
    if (BIO_ctrl_pending(input_) == 0 && SSL_pending(ssl_) == 0) {
        return Progress::NeedsMore;
    }
    const int size = SSL_read(ssl_, buffer.data(), buffer.size());
    text = {buffer.data(), static_cast<std::size_t>(std::max(size, 0))};
    return progress_of(size);
}

bool TlsSession::write(std::string_view text) {
    return progress_of(SSL_write(ssl_, text.data(), static_cast<int>(text.size()))) == Progress::Done;
}

std::string_view TlsSession::take_output() {
    static thread_local std::string buffer;
    const std::size_t size = BIO_ctrl_pending(output_);
    buffer.resize(std::max(buffer.size(), size));
    return {buffer.data(),
            size > 0 ? static_cast<std::size_t>(BIO_read(output_, buffer.data(), static_cast<int>(size)))
                     : 0};
}

std::string_view TlsSession::protocol() const {
    const unsigned char* name = nullptr;
    unsigned int size = 0;
    SSL_get0_alpn_selected(ssl_, &name, &size);
    return {reinterpret_cast<const char*>(name), size};
}

} // namespace kneepoint
