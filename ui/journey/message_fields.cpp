#include "ui/journey/message_fields.h"

#include "core/engine/grpc_schemas.h"
#include "ui/journey/check_table.h"
#include "ui/journey/tables.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QDir>
#include <QLabel>

namespace kneepoint {
namespace {

Binding<QString> message_text(const PlanForm& form) {
    const auto body = form.at(&Request::body);
    return {[&form](const Plan& plan) { return body_text_of(form.node(plan).request()); },
            [body](Plan& plan, const QString& text) { body.set(plan, TextBody{text}); }};
}

QString method_in(const Request& call) {
    return call.url.mid(origin_of(call).size()).section('/', -2, -1, QString::SectionSkipEmpty);
}

/// Lists the methods of the chosen call's file or server. Choosing one sets the URL, and fills in a message.
class MethodChooser final : public QObject {
public:
    explicit MethodChooser(PlanForm& form)
        : QObject(&form), form_(form), document_(form.workspace().document()),
          methods_(named(new QComboBox, "grpc_method", tr("Method"))),
          list_(make_button("list_methods", tr("List the methods"),
                            tr("Read the file or, with none, ask the server by reflection"))),
          fault_(make_paragraph()) {
        methods_->setPlaceholderText(tr("List the methods, and then choose one"));
        methods_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        set_role(*fault_, "fault");
        form.add_row(column({row({{methods_, 1}, list_}, 6), fault_}, 2));
        form.keep_showing([this](const Plan& plan) { show(form_.node(plan)); });
        connect(list_, &QPushButton::clicked, this, &MethodChooser::list);
        connect(methods_, &QComboBox::textActivated, this, &MethodChooser::choose);
    }

private:
    void show(const Node& call) {
        if (std::exchange(listed_for_, call.id) != call.id) {
            take(bad_input({}));
        }
        methods_->setCurrentIndex(methods_->findText(method_in(call.request())));
    }

    void list() {
        const Node& call = document_.chosen();
        if (!call.request().grpc.proto.isEmpty()) {
            load();
        } else if (std::ranges::count(all_requests(document_.plan()), &call) == 0) {
            take(bad_input(tr("A step that is not enabled sends nothing, so its server is not asked.")));
        } else {
            emit form_.workspace().leave_to_send_asked([this] { load(); });
        }
    }

    void load() {
        list_->setEnabled(false);
        job_.start([this, plan = document_.plan(), environment = document_.environment,
                    step = listed_for_](const StopFlag& stop) {
            return [this, step, schema = schema_of_step(plan, step, environment, stop)] {
                list_->setEnabled(true);
                if (step == listed_for_ && step == document_.chosen_id()) {
                    take(schema);
                    show(document_.chosen());
                }
            };
        });
    }

    void take(const Result<GrpcSchema>& schema) {
        schema_ = schema.value_or(GrpcSchema());
        methods_->clear();
        methods_->addItems(schema ? schema->methods() : QStringList());
        methods_->setEnabled(methods_->count() > 0);
        methods_->setPlaceholderText(schema ? tr("Choose one of %1").arg(methods_->count())
                                            : tr("List the methods, and then choose one"));
        show_text(*fault_, schema ? QString() : schema.error().message);
    }

    void choose(const QString& name) {
        const auto method = schema_.method(name);
        show_text(*fault_, method ? QString() : method.error().message);
        const auto text = message_text(form_);
        document_.edit(tr("Choose a method"), [&](Plan& plan) {
            Request& call = form_.node(plan).request();
            const QString old = text.get(plan).trimmed();
            // A message that the user wrote stays.
            if (method &&
                (old.isEmpty() || old == schema_.method(method_in(call)).map(&GrpcMethod::example))) {
                text.set(plan, method->example());
            }
            call.url = origin_of(call) + '/' + name;
        });
    }

    PlanForm& form_;
    Document& document_;
    QComboBox* methods_;
    QPushButton* list_;
    QLabel* fault_;
    NodeId listed_for_ = NodeId::None;
    GrpcSchema schema_;
    Job job_;
};

void add_call_fields(PlanForm& form) {
    form.add_file({"proto", QObject::tr("Proto file"), QObject::tr("none, to ask the server by reflection")},
                  form.at(&Request::grpc, &GrpcOptions::proto));
    const auto paths = form.at(&Request::grpc, &GrpcOptions::import_paths);
    form.only_while(
        [&form](const Plan& plan) { return !form.node(plan).request().grpc.proto.isEmpty(); },
        [&] {
            form.add_line({"import_paths", QObject::tr("Imports in"),
                           QObject::tr("its folder and those above; or others, separated by %1")
                               .arg(QDir::listSeparator())},
                          {[paths](const Plan& plan) { return paths.get(plan).join(QDir::listSeparator()); },
                           [paths](Plan& plan, const QString& text) {
                               QStringList folders;
                               for (const QString& each :
                                    text.split(QDir::listSeparator(), Qt::SkipEmptyParts)) {
                                   folders << QFileInfo(each.trimmed()).absoluteFilePath();
                               }
                               paths.set(plan, folders);
                           }});
        });
    new MethodChooser(form);
}

} // namespace

void only_for(PlanForm& form, const std::vector<Protocol>& protocols, const std::function<void()>& add) {
    form.only_while(
        [&form, protocols](const Plan& plan) {
            return std::ranges::count(protocols, form.node(plan).request().protocol) > 0;
        },
        add);
}

void add_message_fields(PlanForm& form) {
    const auto options = form.at(&Request::message);
    const auto text = message_text(form);
    only_for(form, {Protocol::Grpc}, [&] { add_call_fields(form); });
    only_for(form, {Protocol::Message}, [&] {
        form.add_choice(
            {"message_kind", QObject::tr("Sends")},
            {QObject::tr("Text or JSON"), QObject::tr("Bytes, written as Base64"),
             QObject::tr("Nothing; it only awaits")},
            Binding<int>{[options](const Plan& plan) {
                             return options.get(plan).sends ? int{options.get(plan).is_base64} : 2;
                         },
                         [options, text](Plan& plan, int kind) {
                             const auto awaited = options.get(plan).await;
                             options.set(plan, {kind != 2, kind == 1,
                                                kind == 2 ? awaited.value_or(Expect()) : awaited});
                             text.set(plan, kind == 2 ? QString() : text.get(plan));
                         }});
    });
    form.only_while([options](const Plan& plan) { return options.get(plan).sends; },
                    [&] {
                        form.add_code(
                            {"message", QObject::tr("Message"), QObject::tr("Type ${ for a value.")},
                            CodeEditor::Language::Data, text);
                        form.also_answer_for("body");
                        form.also_answer_for("send");
                    });
}

void add_await_fields(PlanForm& form) {
    const auto await = form.at(&Request::message, &MessageOptions::await);
    const auto awaits = [await](const Plan& plan) { return await.get(plan).has_value(); };
    form.only_while(form.at(&Request::message, &MessageOptions::sends).get, [&] {
        form.add_flag({"awaits", QObject::tr("Wait for a reply, and time it")},
                      {awaits, [await](Plan& plan, bool on) {
                           await.set(plan, on ? std::optional(Expect()) : std::nullopt);
                       }});
    });
    form.only_while(awaits, [&] {
        add_await_table(form, {[await](const Plan& plan) { return await.get(plan).value_or(Expect()); },
                               [await](Plan& plan, const Expect& checks) { await.set(plan, checks); }});
        form.add_note(QObject::tr(
            "The step ends with the first message that passes all of these. Others are passed over."));
    });
}

void add_socket_options(PlanForm& form) {
    form.add_flag(
        {"keep_open", QObject::tr("Keep the connection open for the user's next pass, or for later VUs")},
        form.at(&Request::socket, &SocketOptions::keeps_open));
    add_name_table(form, {"replies", QObject::tr("Heartbeats")},
                   {{.title = QObject::tr("To this heartbeat"), .hint = fixed_hint(QObject::tr("such as 2"))},
                    {.title = QObject::tr("Reply with"), .hint = fixed_hint(QObject::tr("such as 3"))}},
                   form.at(&Request::socket, &SocketOptions::replies));
}

} // namespace kneepoint
