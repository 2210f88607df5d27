#pragma once

#include <QHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace kneepoint {

/// Gathers the DevTools protocol's `Network` events into a HAR file. A request keeps its id through its
/// redirects.
class NetworkLog {
public:
    /// `is_top_frame` tells a page from a frame within one.
    void begin(const QJsonObject& event, bool is_top_frame);
    /// Any other event.
    void take(const QString& method, const QJsonObject& event);
    // These are about the request's latest hop.
    void set_request_body(const QString& id, const QByteArray& body);
    void set_response_body(const QString& id, const QByteArray& body);

    QJsonDocument har() const;

private:
    struct Hop {
        QString type;
        QJsonObject request;
        QJsonObject response;
        double wall_time_s = 0;
        double start_s = 0;
        double end_s = 0;
        std::optional<QByteArray> request_body;
        QByteArray response_body;
        QString error;
        bool is_cached = false;
        bool has_extra_info = true;
        /// A WebSocket's, as a HAR file has them.
        QJsonArray frames;
    };

    /// The headers as they were on the wire, with the cookies. They come in events of their own, before or
    /// after their hop's, and only for hops that used the network.
    struct Exchange {
        std::vector<Hop> hops;
        std::vector<QJsonObject> sent;
        std::vector<QJsonObject> received;
        /// Of the last hop. It too may come before that has been reported.
        QByteArray response_body;
    };

    static QJsonObject entry_of(const Hop& hop, const QJsonObject& sent, const QJsonObject& received);
    void take_frame(Hop& socket, bool is_sent, const QJsonObject& event);
    Hop* last_hop(const QString& id);

    QHash<QString, Exchange> exchanges_;
    QStringList ids_in_order_;
    double latest_s_ = 0;
    qint64 body_bytes_ = 0;
};

} // namespace kneepoint
