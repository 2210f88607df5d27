#pragma once

#include "core/demo/demo_server.h"

#include <QFrame>

class QCheckBox;
class QComboBox;
class QLabel;

namespace kneepoint {

class NumberBox;

/// Owns the demo server, and shows its settings. The server is on by default.
class DemoCard : public QFrame {
    Q_OBJECT

public:
    DemoCard();

    /// The URL at which the server listens, or would if it were on.
    QString url() const { return QString("http://127.0.0.1:%1/").arg(port_); }
    void switch_on();

signals:
    void use_asked();

private:
    DemoSettings settings() const;
    void restart();

    QCheckBox* on_;
    QComboBox* behaviour_;
    QComboBox* bottleneck_;
    NumberBox* workers_;
    NumberBox* service_;
    NumberBox* queue_;
    QLabel* summary_;
    quint16 port_;
    std::unique_ptr<HttpServer> server_;
};

} // namespace kneepoint
