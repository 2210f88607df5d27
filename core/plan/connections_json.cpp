#include "core/plan/connections_json.h"

#include "core/plan/request_json.h"

namespace kneepoint {
namespace {

constexpr std::array<std::pair<const char*, QString TlsOptions::*>, 3> tls_files{
    {{"ca_file", &TlsOptions::ca_file},
     {"cert_file", &TlsOptions::cert_file},
     {"key_file", &TlsOptions::key_file}}};

TlsOptions read_tls(JsonReader reader, const QDir& folder) {
    TlsOptions tls;
    for (const auto& [key, member] : tls_files) {
        tls.*member = read_path(reader, key, folder);
    }
    tls.insecure = reader.flag("insecure").value_or(tls.insecure);
    tls.session_reuse = reader.flag("session_reuse").value_or(tls.session_reuse);
    reader.refuse_unknown_keys();
    return tls;
}

} // namespace

void read_connections(JsonReader& reader, const QDir& folder, Plan& plan) {
    plan.keep_alive = reader.flag("keep_alive").value_or(plan.keep_alive);
    plan.follow_redirects = reader.flag("follow_redirects").value_or(false);
    plan.proxy = reader.text("proxy").value_or("");
    plan.connection_per_vu = reader.choice("connections", {"shared", "per_vu"}) == 1;
    // People write it with and without quotes.
    const QString version = reader.value("http").toVariant().toString().trimmed();
    if (!QStringList{"", "1.1", "2", "2.0"}.contains(version)) {
        reader.refuse("http", QObject::tr(R"(Use "1.1" or "2".)"));
    }
    plan.http = version.startsWith('2') ? HttpVersion::Http2 : HttpVersion::Http1;
    const QJsonObject hosts = reader.map("resolve");
    for (auto entry = hosts.begin(); entry != hosts.end(); ++entry) {
        if (const auto added =
                add_resolve(plan, entry.key() + '=' + entry->toVariant().toStringList().join(','));
            !added) {
            reader.refuse("resolve", added.error().message);
        }
    }
    plan.tls = read_tls(reader.object("tls"), folder);
}

void write_connections(const Plan& plan, const QDir& folder, QJsonObject& root) {
    if (!plan.keep_alive) {
        root["keep_alive"] = false;
    }
    if (plan.follow_redirects) {
        root["follow_redirects"] = true;
    }
    if (!plan.proxy.isEmpty()) {
        root["proxy"] = plan.proxy;
    }
    if (plan.connection_per_vu) {
        root["connections"] = "per_vu";
    }
    if (plan.http == HttpVersion::Http2) {
        root["http"] = "2";
    }
    QJsonObject hosts;
    for (const auto& [host, addresses] : plan.resolve) {
        hosts[host] =
            addresses.size() == 1 ? QJsonValue(addresses.first()) : QJsonArray::fromStringList(addresses);
    }
    if (!hosts.isEmpty()) {
        root["resolve"] = hosts;
    }
    if (plan.tls == TlsOptions()) {
        return;
    }
    QJsonObject tls{{"insecure", plan.tls.insecure}, {"session_reuse", plan.tls.session_reuse}};
    for (const auto& [key, member] : tls_files) {
        if (!(plan.tls.*member).isEmpty()) {
            tls[key] = folder.relativeFilePath(plan.tls.*member);
        }
    }
    root["tls"] = tls;
}

} // namespace kneepoint
