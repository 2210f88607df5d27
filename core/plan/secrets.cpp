#include "core/plan/secrets.h"

#include "core/base/json_parser.h"
#include "core/base/overloaded.h"
#include "core/plan/plan_texts.h"
#include "core/plan/script_syntax.h"
#include "core/plan/secret_finder.h"
#include "core/plan/tree.h"

#include <QRegularExpression>
#include <QSet>
#include <QXmlStreamReader>

#include <ranges>

namespace kneepoint {
namespace {

/// What a placeholder's value must be, for it to be filled in as `text`.
QString unescaped(const QString& text, Syntax syntax) {
    if (syntax == Syntax::Url || syntax == Syntax::Form) {
        return QUrl::fromPercentEncoding(text.toUtf8().replace('+', ' '));
    }
    if (syntax == Syntax::Json) {
        return parse_json_value('"' + text.toUtf8() + '"').value_or(text).text();
    }
    if (syntax != Syntax::Xml) {
        return text;
    }
    QXmlStreamReader xml("<a>" + text + "</a>");
    xml.readNextStartElement();
    const QString meant = xml.readElementText();
    return xml.hasError() ? text : meant;
}

/// A template as plain text, with one mark in place of each placeholder.
struct FlatTemplate {
    QString text;
    std::map<qsizetype, Placeholder> placeholders;

    explicit FlatTemplate(const QString& written) {
        for (const Segment& segment : parse_template(written)) {
            if (const auto* placeholder = std::get_if<Placeholder>(&segment)) {
                placeholders[text.size()] = *placeholder;
                text += QChar::ObjectReplacementCharacter;
            } else {
                text += std::get<QString>(segment);
            }
        }
    }

    /// Writes a stretch as a template again. `write` gives the form of each literal text in it.
    QString written(qsizetype from, qsizetype to, const std::function<QString(QString)>& write) const {
        QString result;
        for (auto next = placeholders.lower_bound(from); next != placeholders.end() && next->first < to;
             ++next) {
            result += write(text.mid(from, next->first - from)) + next->second.written();
            from = next->first + 1;
        }
        return result + write(text.mid(from, to - from));
    }
};

/// Takes secrets out of a plan's texts, and leaves placeholders.
class Vault {
public:
    /// Hides all of a value that is secret by its name, and otherwise the secrets within it.
    void hide_named(const QString& name, QString& value, Syntax syntax = Syntax::Plain) {
        is_secret(name, value) && (!has_placeholders(value) || is_secret(name, u"short"))
            ? hide_all(name, value)
            : hide_within(value, syntax);
    }

    void hide_all(const QString& name, QString& value) {
        hide_in_expressions(value);
        const FlatTemplate flat(value);
        replace(value, flat, {{0, flat.text.size(), name}}, Syntax::Plain);
    }

    void hide_within(QString& text, Syntax syntax) {
        hide_in_expressions(text);
        const FlatTemplate flat(text);
        replace(text, flat, find_secrets(flat.text), syntax);
    }

    /// Hides the secrets in a script's quoted texts and comments. `name` is that of the value which it gives.
    void hide_in_script(QString& source, const QString& name = {}) {
        static const QRegularExpression signing_key(
            R"re(\bhmac\s*\([^,]*,\s*(?|"([^"\n]+)"|'([^'\n]+)'|([\w.]+)))re");
        std::vector<FoundSecret> secrets = find_secrets(source);
        for (const auto& key : signing_key.globalMatch(source)) {
            secrets.push_back({key.capturedStart(1), key.capturedEnd(1), "signing_key"});
            feeding << key.captured(1).section('.', -1);
        }
        const QString before = source;
        const std::vector<ScriptToken> tokens = script_tokens(before);
        for (const ScriptToken& token : tokens | std::views::reverse) {
            const bool is_text = token.kind == ScriptToken::Kind::Text && token.text.size() > 2;
            if ((!is_text && token.kind != ScriptToken::Kind::Comment) || token.text.contains(u"${env:")) {
                continue;
            }
            const qsizetype from = token.from + (is_text ? 1 : 2);
            const qsizetype to =
                token.from + token.text.size() -
                (token.text.endsWith(u"${") || token.text.endsWith(u"*/") ? 2 : int{is_text});
            const QString text = before.mid(from, to - from);
            const auto secret = std::ranges::find_if(
                secrets, [&](const FoundSecret& each) { return each.from < to && each.to > from; });
            if (secret != secrets.end() || (tokens.size() == 1 && is_secret(name, text))) {
                source.replace(from, to - from,
                               is_text ? take(secret != secrets.end() ? secret->name : name,
                                              unescaped(text, Syntax::Json))
                                       : mask);
            }
        }
    }

    /// Returns the placeholder that now stands for `value`.
    QString take(const QString& name, const QString& value) {
        if (!variables_.contains(value)) {
            static const QRegularExpression other_than_letters("\\W");
            const QString stem = "KNEEPOINT_" + name.toUpper().replace(other_than_letters, "_");
            const int number = ++counts_[stem];
            variables_[value] = number == 1 ? stem : stem + '_' + QString::number(number);
            taken.insert(variables_[value], value);
        }
        return "${env:" + variables_[value] + '}';
    }

    QProcessEnvironment taken;
    /// The variables that credentials are made of.
    QSet<QString> feeding;

private:
    void hide_in_expressions(QString& text) {
        for (const Placeholder& placeholder : placeholders_in(text)) {
            if (QString source = placeholder.argument(); placeholder.kind == Placeholder::Kind::Expression) {
                hide_in_script(source);
                text.replace(placeholder.argument(), source);
            }
        }
    }

    void replace(QString& text, const FlatTemplate& flat, const std::vector<FoundSecret>& secrets,
                 Syntax syntax) {
        // Beside a placeholder, `Bearer ` and `; id=` give nothing away.
        static const QRegularExpression framing(R"(^(\w+ +|[\s;,:&]*([\w.-]+=)?)$)");
        const int taken_before = hidden_;
        QString result;
        qsizetype copied = 0;
        for (const FoundSecret& secret : secrets) {
            const auto first = flat.placeholders.lower_bound(secret.from);
            const auto last = flat.placeholders.lower_bound(secret.to);
            std::for_each(first, last, [&](const auto& each) { feeding << each.second.name; });
            result += flat.written(copied, secret.from, as_literal);
            result += flat.written(secret.from, secret.to, [&](const QString& literal) {
                if (literal.isEmpty() || (first != last && literal.contains(framing))) {
                    return as_literal(literal);
                }
                ++hidden_;
                // Outside the quotes of JSON, a text would be given quotes of its own.
                const bool is_bare = syntax == Syntax::Json &&
                                     !ends_in_json_string(flat.text.left(secret.from), false) &&
                                     !parse_json_value(literal.toUtf8());
                return is_bare ? take(secret.name, literal).insert(2, "raw:")
                               : take(secret.name, unescaped(literal, syntax));
            });
            copied = secret.to;
        }
        if (hidden_ > taken_before) {
            text = result + flat.written(copied, flat.text.size(), as_literal);
        }
    }

    /// By value.
    QHash<QString, QString> variables_;
    QHash<QString, int> counts_;
    int hidden_ = 0;
};

void hide_in_body(Request& request, Vault& vault) {
    std::visit(Overloaded{[&](TextBody& body) {
                              vault.hide_within(body.text, syntax_of_body(body.text, request.headers));
                          },
                          [&](FormBody& form) {
                              for (auto& [name, value] : form.fields) {
                                  vault.hide_named(name, value);
                              }
                          },
                          [&](MultipartBody& form) {
                              for (FormPart& part : form.parts) {
                                  vault.hide_named(part.name, part.value,
                                                   part.content_type.contains("json") ? Syntax::Json
                                                                                      : Syntax::Plain);
                              }
                          },
                          [](FileBody&) {}},
               request.body);
}

void hide_in_headers(std::vector<Header>& headers, Vault& vault) {
    for (Header& header : headers) {
        vault.hide_named(header.name, header.value);
    }
}

void hide_in_request(Request& request, Vault& vault) {
    hide_in_headers(request.headers, vault);
    // An API key is often the user name of a login with no password.
    request.auth.secret.isEmpty() ? vault.hide_all("user", request.auth.user)
                                  : vault.hide_within(request.auth.user, Syntax::Plain);
    vault.hide_all(request.auth.kind == Auth::Kind::Bearer ? "token" : "password", request.auth.secret);
    vault.hide_within(request.url, Syntax::Url);
    hide_in_body(request, vault);
    visit_checks(request, [&](Expect& expect) {
        for (QStringList* texts : {&expect.contains, &expect.lacks}) {
            for (QString& text : *texts) {
                vault.hide_within(text, Syntax::Plain);
            }
        }
        for (const SelectingCheck& kind : selecting_checks) {
            for (auto& [selector, value] : expect.*kind.member) {
                vault.hide_named(selector, value);
            }
        }
    });
    for (auto& [heard, reply] : request.socket.replies) {
        reply = masked(reply, {});
    }
    for (Extractor& extractor : request.extract) {
        // A default takes no placeholder, so a secret in it is lost to a rerun.
        if (extractor.fallback) {
            visit_as_text(*extractor.fallback, [](QString& text) { text = masked(text, {}); });
        }
    }
}

void hide_in_event(Event& event, Vault& vault) {
    static const QRegularExpression takes_secret("^(-[apu]|--user)$");
    static const QRegularExpression takes_joined_secret("mysql|mariadb|sshpass|7z");
    QString previous;
    for (QString& argument : event.command) {
        const bool follows_flag =
            previous.contains(takes_secret) ||
            (previous.startsWith('-') && !previous.contains('=') && is_secret(previous, argument));
        const QString flag = std::exchange(previous, argument);
        if (follows_flag && !argument.startsWith('-') && argument.toInt() == 0 &&
            !has_placeholders(argument)) {
            event.name.replace(argument, mask);
            argument = vault.take(flag.section('-', -1), argument);
        } else if (event.command.front().contains(takes_joined_secret) && argument.startsWith("-p") &&
                   argument.size() > 2 && !has_placeholders(argument)) {
            event.name.replace(argument.mid(2), mask);
            argument = "-p" + vault.take("password", argument.mid(2));
        } else {
            vault.hide_within(argument, Syntax::Plain);
        }
    }
    event.name = masked(event.name, {});
}

void hide_in_variables(Value::Object& variables, Vault& vault) {
    for (Value::Member& variable : variables) {
        visit_as_text(variable.value, [&](QString& text) { vault.hide_named(variable.name, text); });
    }
    // Whatever its name, a variable that ends up in a credential is one, even by way of others.
    for (qsizetype known = 0; std::exchange(known, vault.feeding.size()) != vault.feeding.size();) {
        for (Value::Member& variable : variables) {
            if (vault.feeding.contains(variable.name)) {
                visit_as_text(variable.value, [&](QString& text) { vault.hide_all(variable.name, text); });
            }
        }
    }
}

/// A credential stays one where a check looks for it, or an extractor falls back on it.
void hide_repeats(Plan& plan, Vault& vault) {
    constexpr qsizetype shortest = 6;
    QStringList secrets;
    for (const QString& name : vault.taken.keys()) {
        secrets << credentials_in(vault.taken.value(name));
    }
    secrets.removeIf([](const QString& each) { return each.size() < shortest; });
    visit_nodes(plan, [&](Node& node) {
        if (!node.is_request()) {
            return;
        }
        visit_checks(node.request(), [&](Expect& expect) {
            for (QStringList* texts : {&expect.contains, &expect.lacks}) {
                for (QString& text : *texts) {
                    if (std::ranges::any_of(secrets,
                                            [&](const QString& each) { return text.contains(each); })) {
                        vault.hide_all("expected", text);
                    }
                }
            }
            for (QString& pattern : expect.matches) {
                for (const QString& secret : secrets) {
                    pattern.replace(secret, mask);
                }
            }
        });
        for (Extractor& extractor : node.request().extract) {
            static const QRegularExpression marker("^[A-Z_ -]*$");
            const QString text = extractor.fallback.value_or("").text();
            if (secrets.contains(text) || (is_secret(extractor.name, text) && !text.contains(marker))) {
                extractor.fallback = mask;
            }
        }
    });
}

} // namespace

Plan without_secrets(Plan plan, QProcessEnvironment* removed) {
    Vault vault;
    visit_nodes(plan, [&](Node& node) {
        node.name = masked(node.name, {});
        node.description = masked(node.description, {});
        std::visit(Overloaded{[&](Request& request) { hide_in_request(request, vault); },
                              [&](Scenario& scenario) { hide_in_headers(scenario.headers, vault); },
                              [&](SetValues& set) {
                                  for (auto& [name, expression] : set.values) {
                                      vault.hide_in_script(expression, name);
                                  }
                              },
                              [&](auto&) {
                                  visit_scripts(node, [&](const char*, QString& source) {
                                      vault.hide_in_script(source);
                                  });
                              }},
                   node.content);
    });
    plan.name = masked(plan.name, {});
    plan.description = masked(plan.description, {});
    hide_in_headers(plan.headers, vault);
    for (Monitor& monitor : plan.monitors) {
        hide_in_headers(monitor.headers, vault);
        vault.hide_within(monitor.url, Syntax::Url);
        monitor.name = masked(monitor.name, {});
    }
    static const QRegularExpression proxy_password(R"(^(?:\w+://)?[^:/@]*:([^/]+)@)");
    if (const auto match = proxy_password.match(plan.proxy); match.hasMatch()) {
        QString password = match.captured(1);
        vault.hide_all("proxy_password", password);
        plan.proxy.replace(match.capturedStart(1), match.capturedLength(1), password);
    }
    for (Event& event : plan.events) {
        hide_in_event(event, vault);
    }
    hide_in_variables(plan.variables, vault);
    for (Environment& environment : plan.environments) {
        hide_in_variables(environment.variables, vault);
    }
    hide_repeats(plan, vault);
    // A threshold may name a step by a URL that has just changed.
    link_nodes(plan);
    if (removed != nullptr) {
        removed->insert(vault.taken);
    }
    return plan;
}

QStringList environment_names(const Plan& plan) {
    std::vector<Placeholder> placeholders = placeholders_in(plan);
    for (const Event& event : plan.events) {
        std::ranges::move(placeholders_in(event.command.join('\n')), std::back_inserter(placeholders));
    }
    QStringList names;
    const auto add_script = [&](const char* /*key*/, const QString& source) {
        for (const auto& value : environment_values_in_script(source)) {
            names << value.captured(1);
        }
    };
    for (const Placeholder& placeholder : placeholders) {
        if (placeholder.kind == Placeholder::Kind::Environment) {
            names << placeholder.argument();
        } else if (placeholder.kind == Placeholder::Kind::Expression) {
            add_script("js", placeholder.argument());
        }
    }
    visit_enabled(plan, [&](const Node& node) {
        Node own{node.content};
        visit_scripts(own, add_script);
    });
    names.removeDuplicates();
    return names;
}

QStringList secrets_of(const Plan& plan, QProcessEnvironment environment) {
    QStringList secrets;
    for (const QString& name : environment_names(without_secrets(plan, &environment))) {
        secrets << credentials_in(environment.value(name));
    }
    return secrets;
}

std::optional<QString> host_as_written(const QString& origin, const Value::Object& variables) {
    QSet<QString> seen;
    for (QStringList texts{origin}; !texts.isEmpty();) {
        for (const Placeholder& placeholder : placeholders_in(texts.takeLast())) {
            if (placeholder.kind == Placeholder::Kind::Environment) {
                return origin.section('@', -1).section("://", -1).trimmed();
            }
            const auto variable = std::ranges::find(variables.rbegin(), variables.rend(), placeholder.name,
                                                    &Value::Member::name);
            if (variable != variables.rend() && !seen.contains(placeholder.name)) {
                seen << placeholder.name;
                texts << variable->value.text();
            }
        }
    }
    return std::nullopt;
}

} // namespace kneepoint
