#include "core/import/curl/curl_options.h"

#include <QHash>
#include <QObject>
#include <QSet>

namespace kneepoint {
namespace {

QSet<QString> set_of(const char* words) {
    const QStringList list = QString(words).split(' ');
    return {list.begin(), list.end()};
}

QString long_name_of(QChar letter) {
    static const QHash<QChar, QString> names = [] {
        QHash<QChar, QString> table;
        for (const QString& entry :
             set_of("0http1.0 Auser-agent bcookie ccookie-jar Ccontinue-at ddata Ddump-header ereferer Ecert "
                    "ffail "
                    "Fform ggloboff Gget Hheader iinclude Ihead kinsecure Kconfig Llocation mmax-time "
                    "Nno-buffer ooutput Oremote-name Pftp-port qdisable Qquote rrange ssilent Sshow-error "
                    "ttelnet-option Tupload-file uuser Uproxy-user vverbose wwrite-out xproxy Xrequest "
                    "yspeed-time Yspeed-limit ztime-cond #progress-bar :next")) {
            table[entry[0]] = entry.mid(1);
        }
        return table;
    }();
    return names.value(letter, letter);
}

const QSet<QString> with_value = set_of(
    "aws-sigv4 cacert capath cert cert-type ciphers config connect-timeout connect-to continue-at cookie "
    "cookie-jar data data-ascii data-binary data-raw data-urlencode doh-url dump-header form form-string "
    "ftp-port header interface json key key-type limit-rate max-redirs max-time noproxy oauth2-bearer output "
    "output-dir pass preproxy proxy proxy-header proxy-user proxy1.0 quote range referer request "
    "request-target resolve retry retry-delay retry-max-time socks4 socks4a socks5 socks5-hostname "
    "speed-limit speed-time stderr telnet-option time-cond trace trace-ascii unix-socket upload-file url "
    "url-query user user-agent write-out");

const QSet<QString> without_value = set_of(
    "anyauth compressed digest get globoff head http1.0 http1.1 http2 http2-prior-knowledge http3 insecure "
    "location location-trusted negotiate next ntlm path-as-is");

const QSet<QString> without_effect =
    set_of("basic cookie-jar disable dump-header fail fail-with-body include no-buffer no-progress-meter "
           "output output-dir progress-bar remote-name show-error silent stderr trace trace-ascii verbose "
           "write-out");

/// The word after an unknown option counts as its value, unless it is plainly a URL. Otherwise a value could
/// be mistaken for a host, and load sent to it.
bool may_be_value(const QString& word) {
    return !word.startsWith('-') && !word.contains("://");
}

} // namespace

Result<std::vector<CurlOption>> read_curl_options(const QStringList& arguments) {
    std::vector<CurlOption> options;
    for (qsizetype i = 0; i < arguments.size(); ++i) {
        const QString& word = arguments[i];
        if (!word.startsWith('-')) {
            options.push_back({"url", word});
            continue;
        }
        const bool is_long = word.startsWith("--");
        // Short options may be bundled, and the last may have its value joined on.
        constexpr qsizetype longest_bundle = 60;
        for (qsizetype at = 1; at < std::min(word.size(), longest_bundle) && word != "--"; ++at) {
            CurlOption option = is_long
                                    ? CurlOption{word.mid(2).section('=', 0, 0), {}, word.section('=', 0, 0)}
                                    : CurlOption{long_name_of(word[at]), {}, QString('-') + word[at]};
            const qsizetype joined = is_long ? option.written.size() + 1 : at + 1;
            const bool is_joined = is_long ? joined <= word.size() : joined < word.size();
            const bool takes_value = with_value.contains(option.name);
            const bool is_known =
                takes_value || without_value.contains(option.name) || without_effect.contains(option.name);
            if (takes_value && is_joined) {
                option.value = word.mid(joined);
            } else if (takes_value && i + 1 == arguments.size()) {
                return bad_input(QObject::tr("The option %1 has no value. Copy the whole command again.")
                                     .arg(option.written));
            } else if (takes_value || (is_long && !is_known && !is_joined && i + 1 < arguments.size() &&
                                       may_be_value(arguments[i + 1]))) {
                option.value = arguments[++i];
            }
            if (!without_effect.contains(option.name)) {
                options.push_back(option);
            }
            if (is_long || takes_value) {
                break;
            }
        }
    }
    return options;
}

} // namespace kneepoint
