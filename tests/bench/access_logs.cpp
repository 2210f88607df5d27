#include "core/base/format.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"

#include <QDateTime>
#include <QFileInfo>
#include <QTemporaryDir>

#include <random>

namespace kneepoint::bench {
namespace {

/// One day, in which most URLs come only once.
void write_log(const QString& path, int lines, bool as_json) {
    constexpr std::array pages{"/products/%u", "/search?q=word%u", "/static/%u.js", "/users/u%u/orders",
                               "/blog/a-post-%u"};
    const char* form =
        as_json
            ? R"({"time_local": "%s", "remote_addr": "192.0.2.7", "request": "GET %s HTTP/1.1", "status": "200", )"
              R"("body_bytes_sent": "5120", "request_time": "0.012", "http_referer": "https://shop.test/", "http_user_agent": "%s"})"
              "\n"
            : R"(192.0.2.7 - - [%s] "GET %s HTTP/1.1" 200 5120 "https://shop.test/" "%s" 0.012)"
              "\n";
    std::mt19937 random(1);
    QFile file(path);
    file.open(QIODevice::WriteOnly);
    QByteArray time;
    for (qint64 line = 0, last_s = -1; line < lines; ++line) {
        if (const qint64 now_s = line * 86'400 / lines; std::exchange(last_s, now_s) != now_s) {
            time = QLocale::c()
                       .toString(QDateTime::fromSecsSinceEpoch(1'798'588'800 + now_s, Qt::UTC),
                                 "dd/MMM/yyyy:HH:mm:ss +0000")
                       .toLatin1();
        }
        const QByteArray target =
            QByteArray(pages.at(random() % pages.size()))
                .replace("%u", QByteArray::number(static_cast<uint>(random() % 5'000'000)));
        std::array<char, 512> text{};
        file.write(text.data(),
                   std::snprintf(text.data(), text.size(), form, time.constData(), target.constData(),
                                 "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
                                 "Chrome/140.0 Safari/537.36"));
    }
}

} // namespace

void access_logs() {
    const QTemporaryDir folder;
    const auto time = [&](const QString& name, const QString& path) {
        const Measured read =
            measure_kneepoint({"import", path, "--to", folder.filePath("plan.json"), "--force"});
        if (read.ended.status != 0) {
            qFatal("%s", qPrintable(read.ended.errors));
        }
        report(name, QString("%1: %2 s, %3 MB, %4 templates")
                         .arg(format_bytes(static_cast<double>(QFileInfo(path).size())),
                              format_number(read.seconds), format_number(read.peak_mb),
                              QString::number(read.ended.json()["requests"].toInt())));
    };
    const QString path = folder.filePath("access.log");
    write_log(path, 10'000'000, true);
    time("10 million lines of JSON", path);
    write_log(path, 10'000'000, false);
    time("10 million combined lines", path);
    measure({"gzip", "-1", path});
    time("  gzipped", path + ".gz");
}

} // namespace kneepoint::bench
