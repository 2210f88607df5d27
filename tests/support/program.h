#pragma once

#include <QJsonObject>
#include <QProcess>

namespace kneepoint::test {

struct Ended {
    int status = 0;
    QString output;
    QString errors;

    /// Undefined unless the output is one JSON object and nothing else.
    QJsonValue json() const;
};

/// The built `kneepoint`, started with no display.
class Program {
public:
    explicit Program(const QStringList& arguments);

    qint64 pid() const { return process_.processId(); }
    void signal(int number) const;
    Ended wait();

private:
    QProcess process_;
};

inline Ended kneepoint(const QStringList& arguments) {
    return Program(arguments).wait();
}

} // namespace kneepoint::test
