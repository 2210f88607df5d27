#include "ui/journey/body_fields.h"

#include "core/plan/line_syntax.h"
#include "ui/journey/plan_form.h"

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

/// An empty body of that kind, where the request's body is of another.
template <typename Kind>
Kind body_as(const RequestBody& body) {
    const Kind* found = std::get_if<Kind>(&body);
    return found != nullptr ? *found : Kind();
}

QString text_of_form(const RequestBody& body) {
    return std::holds_alternative<FormBody>(body) ? text_of(body_as<FormBody>(body).fields)
                                                  : text_of(body_as<MultipartBody>(body).parts);
}

Result<> parse_form_into(RequestBody& body, const QString& text) {
    if (std::holds_alternative<MultipartBody>(body)) {
        return parse_form_parts(text).map(
            [&](const std::vector<FormPart>& parts) { body = MultipartBody{parts}; });
    }
    return parse_assignments(text).map([&](const NamedTexts& fields) { body = FormBody{fields}; });
}

} // namespace

void add_body_fields(PlanForm& form, const Document& document) {
    const auto body = [&document](auto& plan) -> auto& { return document.chosen_in(plan).request().body; };
    const auto earlier = std::make_shared<EarlierBodies>();
    QObject::connect(&document, &Document::replaced, &form, [earlier] { earlier->clear(); });
    form.add_choice(
        {"body_kind", QObject::tr("Sends")},
        {QObject::tr("Text or JSON"), QObject::tr("A form"), QObject::tr("A multipart form"),
         QObject::tr("A file")},
        [=](const Plan& plan) { return static_cast<int>(body(plan).index()); },
        [earlier, &document](Plan& plan, int index) {
            Request& request = document.chosen_in(plan).request();
            earlier->change_kind(document.chosen_id(), request.body, index);
            request.method = index > 0 && !takes_body(request) ? "POST" : request.method;
        });
    form.only_while([=](const Plan& plan) { return std::holds_alternative<TextBody>(body(plan)); },
                    [&] {
                        form.add_text(
                            {"body", QObject::tr("Body"), QObject::tr("No body")},
                            [=](const Plan& plan) { return body_as<TextBody>(body(plan)).text; },
                            [=](Plan& plan, const QString& text) {
                                body(plan) = TextBody{text};
                                return Result<>();
                            });
                    });
    form.only_while(
        [=](const Plan& plan) {
            return std::holds_alternative<FormBody>(body(plan)) ||
                   std::holds_alternative<MultipartBody>(body(plan));
        },
        [&] {
            form.add_text(
                {"form", QObject::tr("Fields"),
                 QObject::tr("user = ${user}\nphoto = @/path/photo.png, in a multipart form")},
                [=](const Plan& plan) { return text_of_form(body(plan)); },
                [=](Plan& plan, const QString& text) { return parse_form_into(body(plan), text); });
        });
    form.only_while([=](const Plan& plan) { return std::holds_alternative<FileBody>(body(plan)); },
                    [&] {
                        form.add_file(
                            {"body_file", QObject::tr("File")},
                            [=](const Plan& plan) { return body_as<FileBody>(body(plan)).path; },
                            [=](Plan& plan, const QString& path) { body(plan) = FileBody{path}; });
                    });
}

} // namespace kneepoint
