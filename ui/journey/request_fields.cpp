#include "ui/journey/request_fields.h"

#include "core/import/plan_import.h"
#include "core/plan/limits.h"
#include "ui/journey/message_fields.h"
#include "ui/journey/step_fields.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace kneepoint {
namespace {

template <typename T>
Binding<T> in_resources(const PlanForm& form, T EmbeddedResources::*member) {
    return {[&form, member](const Plan& plan) {
                return form.node(plan).request().resources.value_or(EmbeddedResources()).*member;
            },
            [&form, member](Plan& plan, T value) {
                if (auto& resources = form.node(plan).request().resources) {
                    (*resources).*member = std::move(value);
                }
            }};
}

void add_stream_fields(PlanForm& form) {
    using Kind = StreamOptions::Kind;
    const auto stream = form.at(&Request::stream);
    const auto is_call = [&form](const Plan& plan) { return form.node(plan).speaks(Protocol::Grpc); };
    only_for(form, {Protocol::Http}, [&] {
        form.add_choice({"stream", QObject::tr("Response")},
                        {QObject::tr("One body"), QObject::tr("Server-sent events"),
                         QObject::tr("A language model's tokens")},
                        Binding<Kind>{[stream](const Plan& plan) { return stream.get(plan).kind; },
                                      [stream](Plan& plan, Kind kind) {
                                          stream.set(plan, kind == stream.get(plan).kind
                                                               ? stream.get(plan)
                                                               : StreamOptions{kind});
                                      }});
    });
    form.only_while([=](const Plan& plan) { return stream.get(plan).kind == Kind::Sse || is_call(plan); },
                    [&] {
                        form.add_line({"stream.until", QObject::tr("Stream ends with"),
                                       QObject::tr("a pattern for an event's name or data")},
                                      form.at(&Request::stream, &StreamOptions::until));
                        form.add_number({"stream.events", QObject::tr("Or after")},
                                        optional_number(limits::rounds, 0, QObject::tr("any number"),
                                                        QObject::tr("events")),
                                        form.at(&Request::stream, &StreamOptions::events));
                    });
    form.only_while([=](const Plan& plan) { return stream.get(plan).kind != Kind::None || is_call(plan); },
                    [&] {
                        const auto box = [] {
                            return optional_number(limits::timeout_s, 3, QObject::tr("no limit"),
                                                   QObject::tr("s"));
                        };
                        form.add_number({"stream.first_s", QObject::tr("Begins within")}, box(),
                                        form.at(&Request::stream, &StreamOptions::first_s));
                        form.add_number({"stream.silence_s", QObject::tr("Longest silence")}, box(),
                                        form.at(&Request::stream, &StreamOptions::silence_s));
                    });
}

void add_resource_fields(PlanForm& form) {
    const auto resources = form.at(&Request::resources);
    const auto are_fetched = [resources](const Plan& plan) { return resources.get(plan).has_value(); };
    form.add_flag({"fetch_resources", QObject::tr("Fetch the page's images, scripts and style sheets too")},
                  {are_fetched, [resources](Plan& plan, bool on) {
                       resources.set(plan, on ? std::optional(EmbeddedResources()) : std::nullopt);
                   }});
    form.only_while(are_fetched, [&] {
        form.add_line({"resources.only", QObject::tr("Only URLs like"),
                       QObject::tr("a regular expression; by default those on the plan's servers")},
                      in_resources(form, &EmbeddedResources::only));
        form.add_line(
            {"resources.except", QObject::tr("Except URLs like"), QObject::tr("a regular expression")},
            in_resources(form, &EmbeddedResources::except));
        form.add_number({"resources.at_once", QObject::tr("At once")}, new NumberBox(1, 100, 0),
                        in_resources(form, &EmbeddedResources::at_once));
        form.add_flag({"resources.cache", QObject::tr("Fetch each only once in a VU")},
                      in_resources(form, &EmbeddedResources::is_cached));
    });
}

} // namespace

void add_address_fields(PlanForm& form, QWidget* button,
                        const std::function<void(const QString&, NodeId)>& take_curl) {
    auto* method = new QComboBox;
    method->addItems({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"});
    method->setLineEdit(make_plan_line("", {}));
    method->setCompleter(nullptr);
    method->setInsertPolicy(QComboBox::NoInsert);
    QLineEdit* url = make_plan_line("url", {});
    QLabel* place = make_paragraph();
    place->setText(QObject::tr("On the WebSocket that holds this step"));
    complete_placeholders(*url, [&form] { return form.workspace().data().value_names(); });
    form.add_row(row({method, {url, 1}, {place, 1}, button}, 6));
    form.keep_showing([=, &form](const Plan& plan) {
        const Protocol protocol = form.node(plan).request().protocol;
        method->setVisible(protocol == Protocol::Http);
        url->setVisible(protocol != Protocol::Message);
        place->setVisible(protocol == Protocol::Message);
        url->setPlaceholderText(protocol == Protocol::WebSocket ? "ws://localhost:8080/path"
                                : protocol == Protocol::Grpc
                                    ? "http://localhost:50051/package.Service/Method"
                                    : QObject::tr("http://localhost:8080/path, or paste a curl command"));
    });

    const auto set_as = [](const Binding<QString>& text, bool is_method) {
        return [text, is_method](Plan& plan, const QString& typed) {
            text.set(plan, is_method ? typed.trimmed().toUpper() : typed);
            return Result<>();
        };
    };
    const auto address = form.at(&Request::url);
    QObject::connect(method, &QComboBox::currentTextChanged, &form,
                     form.bind({"method", QObject::tr("Method")}, *method, form.at(&Request::method).get,
                               set_as(form.at(&Request::method), true), [method](const QString& text) {
                                   const QSignalBlocker quiet(method);
                                   method->setCurrentIndex(method->findText(text));
                                   method->setEditText(text);
                               }));
    const auto take = form.bind({"url", QObject::tr("URL")}, *url, address.get, set_as(address, false),
                                [url](const QString& text) { url->setText(text); });
    form.also_answer_for("websocket");
    form.also_answer_for("grpc");
    const auto takes_curl = [&form](const QString& text) {
        return is_curl_command(text) && form.node(form.workspace().document().plan()).speaks(Protocol::Http);
    };
    const auto import = [&form, take_curl](const QString& command) {
        take_curl(command, form.node(form.workspace().document().plan()).id);
    };
    QObject::connect(url, &QLineEdit::textEdited, &form, [=, &form](const QString& text) {
        // A paste adds many characters at once, and may land beside the old URL.
        const QString old = address.get(form.workspace().document().plan());
        const QString pasted = text.startsWith(old) ? text.mid(old.size())
                               : text.endsWith(old) ? text.chopped(old.size())
                                                    : text;
        if (takes_curl(pasted) && std::abs(text.size() - old.size()) != 1) {
            url->setText(old);
            import(pasted);
        } else {
            take(text);
        }
    });
    QObject::connect(url, &QLineEdit::returnPressed, &form, [=] {
        if (takes_curl(url->text())) {
            import(url->text());
        }
    });
}

void add_login_fields(PlanForm& form) {
    const auto kind = form.at(&Request::auth, &Auth::kind);
    form.add_choice(
        {"auth_kind", QObject::tr("Login")}, {QObject::tr("None, or cookies"), "Basic", "Bearer"},
        Binding<Auth::Kind>{kind.get, [auth = form.at(&Request::auth)](Plan& plan, Auth::Kind chosen) {
                                if (chosen != auth.get(plan).kind) {
                                    auth.set(plan, {chosen});
                                }
                            }});
    form.only_while(
        [kind](const Plan& plan) { return kind.get(plan) == Auth::Kind::Basic; },
        [&] {
            form.add_line({"auth_user", QObject::tr("User")}, form.at(&Request::auth, &Auth::user));
        });
    form.only_while([kind](const Plan& plan) { return kind.get(plan) != Auth::Kind::None; },
                    [&] {
                        form.add_line({"auth", QObject::tr("Secret"),
                                       QObject::tr("the password or token, as ${token} or ${env:NAME}")},
                                      form.at(&Request::auth, &Auth::secret));
                    });
    form.add_note(QObject::tr("A VU keeps the cookies that it gets. So to sign in with a form, add a request "
                              "that sends that form."));
}

void add_request_options(PlanForm& form) {
    add_pause_line(form, {"think_s", QObject::tr("Then pause for")}, form.at(&Request::think));
    only_for(form, {Protocol::Http}, [&] {
        form.add_choice(
            {"redirects", QObject::tr("Redirects")},
            {QObject::tr("As in Settings"), QObject::tr("Do not follow them"), QObject::tr("Follow them")},
            form.at(&Request::follow_redirects));
    });
    form.add_number({"timeout_s", QObject::tr("Timeout")},
                    optional_number(limits::timeout_s, 3, QObject::tr("as in Settings"), QObject::tr("s")),
                    form.at(&Request::timeout_s));
    const auto retries = form.at(&Request::retry, &RetryPolicy::times);
    only_for(form, {Protocol::Http, Protocol::WebSocket, Protocol::Grpc}, [&] {
        form.add_number({"retry.times", QObject::tr("Retries"),
                         QObject::tr("After no response, a 5xx, a 408 or a 429. Every try is counted.")},
                        optional_number(limits::retries, 0, QObject::tr("none")), retries);
    });
    form.only_while([retries](const Plan& plan) { return retries.get(plan) > 0; },
                    [&] {
                        form.add_number({"retry.backoff_s", QObject::tr("Each after")},
                                        new NumberBox(0, limits::think_s, 3, QObject::tr("s")),
                                        form.at(&Request::retry, &RetryPolicy::backoff_s));
                    });
    add_stream_fields(form);
    only_for(form, {Protocol::WebSocket}, [&] { add_socket_options(form); });
    only_for(form, {Protocol::Http}, [&] {
        form.add_line({"charset", QObject::tr("Encoding"), "UTF-8"}, form.at(&Request::charset));
        add_resource_fields(form);
        form.add_flag({"redirect_with_get", QObject::tr("After a 301 or a 302, any method becomes GET")},
                      form.at(&Request::redirects_with_get));
        form.add_flag({"redirect_with_login", QObject::tr("A redirect to another server gets the login too")},
                      form.at(&Request::redirects_with_login));
    });
    add_common_fields(form);
}

} // namespace kneepoint
