#include "core/cluster/broker.h"

#include "core/base/files.h"
#include "core/cluster/hosts.h"

#include <QJsonDocument>
#include <QNetworkProxy>
#include <QRegularExpression>
#include <QTcpSocket>

namespace kneepoint {
namespace {

struct ServerUrl {
    /// The password, or the token.
    QString secret;
    QString host;
    quint16 port = 0;
};

/// Splits a URL as libnats does, which decodes nothing.
ServerUrl split_server_url(const QString& url) {
    static const QRegularExpression form(
        R"(^(?:.*?://)?(?:(?:[^:]*:)?(.*)@)?\[?(.*?)\]?(?::(\d*)(?:/.*)?)?$)");
    const auto match = form.match(url.trimmed());
    return {match.captured(1), match.captured(2),
            match.captured(3).isEmpty() ? quint16{4222} : match.captured(3).toUShort()};
}

} // namespace

QString NatsOptions::shown_url() const {
    return QString(url).replace(QRegularExpression(R"((^|//)(?:(?!://).)*@)"), "\\1");
}

Result<QString> NatsOptions::token() const {
    if (token_file.isEmpty()) {
        return qEnvironmentVariable(nats_token_variable).trimmed();
    }
    return read_text_file(token_file, 64 << 10).and_then([&](const QString& text) -> Result<QString> {
        if (text.trimmed().isEmpty() || text.trimmed().contains('\n')) {
            return bad_input(
                QObject::tr("%1 must hold the NATS token, on one line, and nothing else.").arg(token_file));
        }
        return text.trimmed();
    });
}

Result<> NatsOptions::check_plan_may_read(const QString& name, const QString& value) const {
    QStringList secrets{token().value_or(QString())};
    for (const QString& server : url.split(',')) {
        secrets << split_server_url(server).secret;
    }
    secrets.removeAll(QString());
    // A short password may be part of any value by chance.
    const auto is_given_away = [&](const QString& secret) {
        return value.trimmed() == secret || value.contains(secret.size() < 8 ? secret + '@' : secret);
    };
    if (name == nats_token_variable || std::ranges::any_of(secrets, is_given_away)) {
        return bad_input(
            QObject::tr("The environment variable %1 holds the credentials for NATS, which no plan may "
                        "read. Use another variable, with a secret of its own.")
                .arg(name));
    }
    return {};
}

bool NatsOptions::is_remote() const {
    return !std::ranges::all_of(url.split(','), [](const QString& server) {
        return cluster::is_loopback(split_server_url(server).host);
    });
}

bool NatsOptions::uses_tls() const {
    return url.startsWith("tls://", Qt::CaseInsensitive) || !ca_file.isEmpty() || !cert_file.isEmpty();
}

bool listens_only_on_loopback(const QString& url) {
    const ServerUrl server = split_server_url(url);
    if (!cluster::is_loopback(server.host)) {
        return false;
    }
    // libnats does not pass on the greeting, which names the address that the server listens on.
    constexpr int patience_ms = 1500;
    QTcpSocket socket;
    socket.setProxy(QNetworkProxy::NoProxy);
    socket.setReadBufferSize(64 << 10);
    socket.connectToHost(server.host, server.port);
    for (bool is_open = socket.waitForConnected(patience_ms); is_open && !socket.canReadLine();) {
        is_open = socket.waitForReadyRead(patience_ms);
    }
    const QByteArray greeting = socket.canReadLine() ? socket.readLine() : QByteArray();
    return cluster::is_loopback(QJsonDocument::fromJson(greeting.mid(qstrlen("INFO ")))["host"].toString());
}

} // namespace kneepoint
