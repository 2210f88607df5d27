#include "core/plan/plan_texts.h"

#include "core/base/overloaded.h"
#include "core/plan/tree.h"

namespace kneepoint {
namespace {

void visit_body_texts(RequestBody& body, const VisitText& visit) {
    std::visit(
        Overloaded{[&](TextBody& each) { visit(each.text); },
                   [&](FormBody& form) {
                       for (auto& [name, value] : form.fields) {
                           visit(name);
                           visit(value);
                       }
                   },
                   [&](MultipartBody& form) { std::ranges::for_each(form.parts, visit, &FormPart::value); },
                   [](FileBody&) {}},
        body);
}

void visit_request_texts(Request& request, const VisitText& visit) {
    visit(request.url);
    std::ranges::for_each(request.headers, visit, &Header::value);
    visit(request.auth.user);
    visit(request.auth.secret);
    visit_body_texts(request.body, visit);
    std::ranges::for_each(request.expect.contains, visit);
    std::ranges::for_each(request.expect.lacks, visit);
    std::ranges::for_each(request.expect.json, visit, &NamedTexts::value_type::second);
}

void visit_body_paths(RequestBody& body, const VisitText& visit) {
    std::visit(
        Overloaded{[&](FileBody& file) { visit(file.path); },
                   [&](MultipartBody& form) { std::ranges::for_each(form.parts, visit, &FormPart::file); },
                   [](TextBody&) {}, [](FormBody&) {}},
        body);
}

} // namespace

void visit_texts(Plan& plan, const VisitText& visit) {
    visit(plan.proxy);
    for (Value::Member& variable : plan.variables) {
        visit_as_text(variable.value, visit);
    }
    visit_nodes(plan, [&](Node& node) {
        std::visit(Overloaded{[&](Request& request) { visit_request_texts(request, visit); },
                              [](Scenario&) {}, [](Setup&) {}},
                   node.content);
    });
}

std::vector<Placeholder> placeholders_in(Plan plan) {
    std::vector<Placeholder> found;
    visit_texts(plan, [&](const QString& text) {
        std::ranges::move(placeholders_in(text), std::back_inserter(found));
    });
    return found;
}

std::vector<Placeholder> placeholders_in(const Node& node) {
    return placeholders_in(Plan{.scenarios = {node}});
}

void visit_paths(Plan& plan, const VisitText& visit) {
    const VisitText visit_if_set = [&](QString& path) {
        if (!path.isEmpty()) {
            visit(path);
        }
    };
    for (QString* path : {&plan.data.file, &plan.tls.ca_file, &plan.tls.cert_file, &plan.tls.key_file}) {
        visit_if_set(*path);
    }
    visit_nodes(plan, [&](Node& node) {
        std::visit(Overloaded{[&](Request& request) { visit_body_paths(request.body, visit_if_set); },
                              [](Scenario&) {}, [](Setup&) {}},
                   node.content);
    });
}

void visit_as_text(Value& value, const VisitText& visit) {
    const QString before = value.text();
    QString text = before;
    visit(text);
    if (text != before) {
        value = text;
    }
}

} // namespace kneepoint
