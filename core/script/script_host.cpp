#include "core/script/script_host.h"

#include "core/base/json_parser.h"
#include "core/plan/script_syntax.h"
#include "core/protocols/http/body_decoding.h"
#include "core/script/script_values.h"

#include <QJSEngine>
#include <QMessageAuthenticationCode>

namespace kneepoint {

void ScriptHost::begin(const ScriptCall& call) {
    call_ = &call;
    body_.reset();
    failure.reset();
}

void ScriptHost::raise(const QString& message) const {
    qjsEngine(this)->throwError(message);
}

void ScriptHost::log(const QString& text) const {
    constexpr qsizetype max_lines = 100;
    if (call_->log != nullptr && call_->log->size() < max_lines) {
        *call_->log << text.left(1000);
    }
}

QJSValue ScriptHost::generate(const QString& what) {
    constexpr qsizetype max_remembered = 1000;
    if (generators_.size() > max_remembered) {
        generators_.clear();
    }
    std::optional<Generator>& generator = generators_[what];
    generator = generator ? generator : Generator::parse(what.trimmed());
    if (!generator) {
        raise(tr("\"%1\" is not a generated value, such as \"random:email\" or \"now:unix\"")
                  .arg(what.left(60)));
        return {};
    }
    return to_script(generator->generate(call_->inputs), *qjsEngine(this));
}

void ScriptHost::share(const QString& name, const QJSValue& value) const {
    if (const auto read = from_script(value); !read) {
        raise(read.error().message);
    } else if (!call_->shared.put(name, read->value_or(Value()))) {
        raise(tr("at most %1 names can be shared").arg(SharedValues::max_names));
    }
}

QJSValue ScriptHost::shared(const QString& name) const {
    return to_script(call_->shared.get(name), *qjsEngine(this));
}

QJSValue ScriptHost::headers() const {
    QJSValue headers = qjsEngine(this)->newObject();
    for (const auto& [name, value] : call_->response.headers.all()) {
        const QString key = QString::fromLatin1(name).toLower();
        headers.setProperty(
            key, (headers.hasOwnProperty(key) ? headers.property(key).toString() + ", " : QString()) +
                     QString::fromUtf8(value));
    }
    return headers;
}

QString ScriptHost::body() {
    if (!body_) {
        const auto decoded = decoded_body(call_->response);
        if (!decoded || call_->response.ran_out_of_memory) {
            raise(decoded ? tr("the response was too large to keep") : decoded.error().reason);
            return {};
        }
        body_ = QString::fromUtf8(*decoded);
    }
    return *body_;
}

QJSValue ScriptHost::parse_json(const QString& text) const {
    return to_script(parse_json_value(text.toUtf8()).value_or(Value()), *qjsEngine(this));
}

QByteArray ScriptHost::bytes_of(const QString& text, const QString& form) const {
    static const QRegularExpression hex("^([[:xdigit:]]{2})*+$");
    static const QRegularExpression beyond_latin1("[^\\x00-\\xff]");
    static const QRegularExpression filling("[\\s=]");
    if (form.startsWith("base64")) {
        const auto bytes = QByteArray::fromBase64Encoding(
            QString(text).remove(filling).replace('-', '+').replace('_', '/').toLatin1(),
            QByteArray::AbortOnBase64DecodingErrors);
        if (bytes) {
            return *bytes;
        }
    } else if (form == "hex" && text.contains(hex)) {
        return QByteArray::fromHex(text.toLatin1());
    } else if (form == "latin1" && !text.contains(beyond_latin1)) {
        return text.toLatin1();
    } else if (form == "utf8") {
        return text.toUtf8();
    }
    raise(tr("the text is not %1").arg(form.left(20)));
    return {};
}

QString ScriptHost::text_of(const QByteArray& bytes, const QString& form) const {
    if (form == "utf8") {
        return QString::fromUtf8(bytes);
    }
    if (form != "latin1" && form != "hex" && form != "base64" && form != "base64url") {
        raise(tr("\"%1\" is none of hex, base64 and base64url").arg(form.left(20)));
    }
    return QString::fromLatin1(
        form == "latin1"   ? bytes
        : form == "hex"    ? bytes.toHex()
        : form == "base64" ? bytes.toBase64()
                           : bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals));
}

QString ScriptHost::recode(const QString& text, const QString& from, const QString& to) const {
    return text_of(bytes_of(text, from), to);
}

QString ScriptHost::digest(const QString& algorithm, const QJSValue& key, const QString& key_form,
                           const QString& text, const QString& form) const {
    using Hash = QCryptographicHash;
    static const QHash<QString, Hash::Algorithm> algorithms{
        {"md5", Hash::Md5},       {"sha1", Hash::Sha1},     {"sha224", Hash::Sha224},
        {"sha256", Hash::Sha256}, {"sha384", Hash::Sha384}, {"sha512", Hash::Sha512}};
    const auto found = algorithms.find(algorithm.toLower().remove('-'));
    if (found == algorithms.end()) {
        raise(tr("the first argument must be md5, sha1, sha224, sha256, sha384 or sha512"));
        return {};
    }
    return text_of(key.isNull() ? Hash::hash(text.toUtf8(), *found)
                                : QMessageAuthenticationCode::hash(
                                      text.toUtf8(), bytes_of(key.toString(), key_form), *found),
                   form);
}

void ScriptHost::check_pattern(const QString& pattern) const {
    if (const QString fault = fault_in_script_pattern(pattern); !fault.isEmpty()) {
        raise(fault);
    }
}

} // namespace kneepoint
