#pragma once

#include "core/script/script_engine.h"

#include <QJSValue>
#include <QObject>

namespace kneepoint {

/// What the globals of `script_globals` do in C++. Scripts cannot reach this object itself.
class ScriptHost : public QObject {
    Q_OBJECT

public:
    void begin(const ScriptCall& call);

    Q_INVOKABLE void fail(const QString& reason) { failure = reason; }
    Q_INVOKABLE void log(const QString& text) const;
    Q_INVOKABLE double random() const { return call_->choices.fraction(); }
    Q_INVOKABLE QJSValue generate(const QString& what);

    Q_INVOKABLE void share(const QString& name, const QJSValue& value) const;
    Q_INVOKABLE QJSValue shared(const QString& name) const;
    Q_INVOKABLE int status() const { return call_->status; }
    Q_INVOKABLE double time_ms() const { return call_->time_ms; }
    /// By their names in lower case.
    Q_INVOKABLE QJSValue headers() const;
    Q_INVOKABLE QString body();
    /// Keeps the digits of long whole numbers.
    Q_INVOKABLE QJSValue parse_json(const QString& text) const;

    /// Each form is "utf8", "latin1", "hex", "base64" or "base64url".
    Q_INVOKABLE QString recode(const QString& text, const QString& from, const QString& to) const;
    /// An HMAC if there is a key.
    Q_INVOKABLE QString digest(const QString& algorithm, const QJSValue& key, const QString& key_form,
                               const QString& text, const QString& form) const;
    Q_INVOKABLE void check_pattern(const QString& pattern) const;

    /// The reason that the script gave to `fail`, even if it then caught the exception.
    std::optional<QString> failure;

private:
    void raise(const QString& message) const;
    QByteArray bytes_of(const QString& text, const QString& form) const;
    QString text_of(const QByteArray& bytes, const QString& form) const;

    const ScriptCall* call_ = nullptr;
    std::optional<QString> body_;
    QHash<QString, std::optional<Generator>> generators_;
};

/// The source of a function of the global object and a `ScriptHost`. It defines the globals that scripts
/// have, and freezes them.
extern const char* const script_globals;

} // namespace kneepoint
