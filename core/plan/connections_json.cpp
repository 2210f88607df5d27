#include "core/plan/connections_json.h"

#include "core/plan/json_writer.h"

namespace kneepoint {
namespace {

constexpr std::array<std::pair<const char*, QString TlsOptions::*>, 3> tls_files{
    {{"ca_file", &TlsOptions::ca_file},
     {"cert_file", &TlsOptions::cert_file},
     {"key_file", &TlsOptions::key_file}}};

TlsOptions read_tls(JsonReader reader, const QDir& folder) {
    TlsOptions tls;
    for (const auto& [key, member] : tls_files) {
        tls.*member = reader.path(key, folder);
    }
    tls.insecure = reader.flag("insecure").value_or(tls.insecure);
    tls.session_reuse = reader.flag("session_reuse").value_or(tls.session_reuse);
    reader.refuse_unknown_keys();
    return tls;
}

Value write_tls(const TlsOptions& tls, const QDir& folder) {
    Value::Object object{{"insecure", unless_default(tls.insecure, false)},
                         {"session_reuse", unless_default(tls.session_reuse, true)}};
    for (const auto& [key, member] : tls_files) {
        object.push_back({key, relative_path(tls.*member, folder)});
    }
    return without_empty(object);
}

void read_resolve(JsonReader& reader, Plan& plan) {
    for (const Value::Member& host : reader.map("resolve")) {
        QStringList addresses;
        std::ranges::transform(as_list(host.value), std::back_inserter(addresses), &Value::text);
        if (plan.resolve.contains(host.name.trimmed().toLower())) {
            reader.refuse(
                "resolve",
                QObject::tr("Line %1: the host \"%2\" is given twice. Give its addresses as one list.")
                    .arg(QString::number(host.line), host.name.left(100)));
        }
        if (const auto added = add_resolve(plan, host.name + '=' + addresses.join(',')); !added) {
            reader.refuse("resolve", added.error().message);
        }
    }
}

} // namespace

void read_connections(JsonReader& reader, const QDir& folder, Plan& plan) {
    plan.keep_alive = reader.flag("keep_alive").value_or(plan.keep_alive);
    plan.follow_redirects = reader.flag("follow_redirects").value_or(false);
    plan.proxy = reader.text("proxy").value_or("");
    plan.connection_per_vu = reader.choice("connections", {"shared", "per_vu"}) == 1;
    // People write it with and without quotes.
    const QString version = reader.has("http") ? reader.value("http").text().trimmed() : QString();
    if (!QStringList{"", "1.1", "2", "2.0"}.contains(version)) {
        reader.refuse("http", QObject::tr(R"(Use "1.1" or "2".)"));
    }
    plan.http = version.startsWith('2') ? HttpVersion::Http2 : HttpVersion::Http1;
    read_resolve(reader, plan);
    plan.tls = read_tls(reader.object("tls"), folder);
}

Value::Object write_connections(const Plan& plan, const QDir& folder) {
    Value::Object hosts;
    for (const auto& [host, addresses] : plan.resolve) {
        hosts.push_back({host, addresses.size() == 1 ? Value(addresses.first()) : list_of(addresses)});
    }
    return without_empty({{"http", plan.http == HttpVersion::Http2 ? "2" : ""},
                          {"keep_alive", unless_default(plan.keep_alive, true)},
                          {"connections", plan.connection_per_vu ? "per_vu" : ""},
                          {"follow_redirects", unless_default(plan.follow_redirects, false)},
                          {"proxy", plan.proxy},
                          {"resolve", hosts},
                          {"tls", write_tls(plan.tls, folder)}});
}

} // namespace kneepoint
