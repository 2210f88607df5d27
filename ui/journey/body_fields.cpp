#include "ui/journey/body_fields.h"

#include "ui/journey/tables.h"
#include "ui/state/workspace.h"

namespace kneepoint {

namespace {

/// Keeps the bodies that a step had before its kind of body was changed, so that changing back loses nothing.
class EarlierBodies {
public:
    /// Replaces `body` with the step's earlier body of that kind. A new form takes the other form's fields.
    void change_kind(NodeId step, RequestBody& body, std::size_t kind) {
        bodies_.insert_or_assign({step, body.index()}, body);
        const auto earlier = bodies_.find({step, kind});
        body = earlier != bodies_.end() ? earlier->second : converted(body, kind);
    }

    void clear() { bodies_.clear(); }

private:
    static RequestBody converted(const RequestBody& body, std::size_t kind) {
        FormBody form;
        MultipartBody multipart;
        if (const auto* given = std::get_if<FormBody>(&body)) {
            for (const auto& [name, value] : given->fields) {
                multipart.parts.push_back({name, value});
            }
        }
        if (const auto* given = std::get_if<MultipartBody>(&body)) {
            for (const FormPart& part : given->parts) {
                form.fields.emplace_back(part.name, part.value);
            }
        }
        return std::array<RequestBody, 4>{TextBody(), form, multipart, FileBody()}.at(kind);
    }

    std::map<std::pair<NodeId, std::size_t>, RequestBody> bodies_;
};

/// A member of the body, which must be of that kind.
template <typename Kind, typename T>
Binding<T> in_body(const PlanForm& form, T Kind::*member) {
    return {
        [&form, member](const Plan& plan) { return std::get<Kind>(form.node(plan).request().body).*member; },
        [&form, member](Plan& plan, T value) {
            if (auto* body = std::get_if<Kind>(&form.node(plan).request().body)) {
                body->*member = std::move(value);
            }
        }};
}

template <typename Kind>
void while_body_is(PlanForm& form, const std::function<void()>& add) {
    form.only_while(
        [&form](const Plan& plan) { return std::holds_alternative<Kind>(form.node(plan).request().body); },
        add);
}

void add_multipart_table(PlanForm& form) {
    const auto parts = in_body(form, &MultipartBody::parts);
    form.add_table(
        {"multipart", QObject::tr("Parts")},
        {{QObject::tr("Field")},
         {QObject::tr("Value"), TableColumn::Kind::Template, 3},
         {QObject::tr("Or a file"), TableColumn::Kind::File, 3},
         {.title = QObject::tr("Content type"), .hint = fixed_hint(QObject::tr("automatic"))}},
        [parts](const Plan& plan) {
            TableRows rows;
            for (const FormPart& part : parts.get(plan)) {
                rows << TableRow{part.name, part.value, part.file, part.content_type};
            }
            return rows;
        },
        [parts](Plan& plan, const TableRows& rows) {
            std::vector<FormPart> all;
            return each_row(rows,
                            [&](const TableRow& row) -> Result<> {
                                all.push_back({row[0], row[1],
                                               row[2].trimmed().isEmpty()
                                                   ? QString()
                                                   : QFileInfo(row[2].trimmed()).absoluteFilePath(),
                                               row[3].trimmed()});
                                return row[1].isEmpty() || all.back().file.isEmpty()
                                           ? Result<>()
                                           : bad_input(QObject::tr("Give either a value or a file."));
                            })
                .map([&] { parts.set(plan, all); });
        });
}

} // namespace

void add_body_fields(PlanForm& form) {
    Document& document = form.workspace().document();
    const auto earlier = std::make_shared<EarlierBodies>();
    QObject::connect(&document, &Document::replaced, &form, [earlier] { earlier->clear(); });
    form.add_choice(
        {"body_kind", QObject::tr("Sends")},
        {QObject::tr("Text or JSON"), QObject::tr("A form"), QObject::tr("A multipart form"),
         QObject::tr("A file")},
        Binding<std::size_t>{[&form](const Plan& plan) { return form.node(plan).request().body.index(); },
                             [earlier, &form](Plan& plan, std::size_t kind) {
                                 Request& request = form.node(plan).request();
                                 earlier->change_kind(form.node(plan).id, request.body, kind);
                                 request.method = kind > 0 && !takes_body(request) ? "POST" : request.method;
                             }});
    while_body_is<TextBody>(form, [&] {
        form.add_code({"body", QObject::tr("Body"), QObject::tr("No body. Type ${ for a value.")},
                      CodeEditor::Language::Data, in_body(form, &TextBody::text));
    });
    while_body_is<FormBody>(form, [&] {
        add_name_table(form, {"form", QObject::tr("Form")},
                       {{.title = QObject::tr("Field"), .hint = fixed_hint(QObject::tr("such as user"))},
                        {QObject::tr("Value"),
                         TableColumn::Kind::Template,
                         4,
                         {},
                         fixed_hint(QObject::tr("text, or ${ for a value"))}},
                       in_body(form, &FormBody::fields));
    });
    while_body_is<MultipartBody>(form, [&] { add_multipart_table(form); });
    while_body_is<FileBody>(form, [&] {
        form.add_file({"body_file", QObject::tr("File")}, in_body(form, &FileBody::path));
    });
}

} // namespace kneepoint
