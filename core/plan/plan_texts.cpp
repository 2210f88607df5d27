#include "core/plan/plan_texts.h"

#include "core/base/json_parser.h"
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
    visit_checks(request, [&](Expect& expect) {
        std::ranges::for_each(expect.contains, visit);
        std::ranges::for_each(expect.lacks, visit);
        for (const SelectingCheck& kind : selecting_checks) {
            std::ranges::for_each(expect.*kind.member, visit, &NamedTexts::value_type::second);
        }
    });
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
    for (Environment& environment : plan.environments) {
        for (Value::Member& variable : environment.variables) {
            if (environment.name == plan.environment) {
                visit_as_text(variable.value, visit);
            }
        }
    }
    std::ranges::for_each(plan.headers, visit, &Header::value);
    for (Monitor& monitor : plan.monitors) {
        visit(monitor.url);
        std::ranges::for_each(monitor.headers, visit, &Header::value);
    }
    for (Node& scenario : plan.scenarios) {
        std::ranges::for_each(scenario.scenario().headers, visit, &Header::value);
    }
    visit_enabled(plan, [&](Node& node) {
        if (node.is_request()) {
            visit_request_texts(node.request(), visit);
        }
    });
}

std::vector<Placeholder> placeholders_in(Plan plan) {
    std::vector<Placeholder> found;
    visit_texts(plan, [&](const QString& text) {
        std::ranges::move(placeholders_in(text), std::back_inserter(found));
    });
    return found;
}

std::vector<Placeholder> placeholders_in(Request request) {
    std::vector<Placeholder> found;
    visit_request_texts(request, [&](const QString& text) {
        std::ranges::move(placeholders_in(text), std::back_inserter(found));
    });
    return found;
}

void visit_scripts(Node& node, const std::function<void(const char* key, QString& source)>& visit) {
    const auto visit_if_set = [&](const char* key, QString& source) {
        if (!source.isEmpty()) {
            visit(key, source);
        }
    };
    std::visit(Overloaded{[&](Pause& pause) { visit_if_set("pause_s", pause.expression); },
                          [&](SetValues& set) {
                              for (auto& [name, expression] : set.values) {
                                  visit("set", expression);
                              }
                          },
                          [&](Script& script) { visit("script", script.source); },
                          [&](If& test) { visit("if", test.condition); },
                          [&](Repeat& repeat) { visit_if_set("repeat", repeat.expression); },
                          [&](Loop& loop) { visit(loop.tests_first ? "while" : "until", loop.condition); },
                          [&](ForEach& each) { visit("for_each", each.list); }, [](auto&) {}},
               node.content);
}

void visit_paths(Plan& plan, const VisitText& visit) {
    const VisitText visit_if_set = [&](QString& path) {
        if (!path.isEmpty()) {
            visit(path);
        }
    };
    std::ranges::for_each(plan.data, visit_if_set, &DataSource::file);
    for (QString* path : {&plan.tls.ca_file, &plan.tls.cert_file, &plan.tls.key_file}) {
        visit_if_set(*path);
    }
    visit_enabled(plan, [&](Node& node) {
        if (node.is_request()) {
            visit_body_paths(node.request().body, visit_if_set);
            visit_if_set(node.request().grpc.proto);
        }
    });
}

void visit_as_text(Value& value, const VisitText& visit) {
    const QString before = value.text();
    QString text = before;
    visit(text);
    if (text != before) {
        value = value.is_list() || value.is_object() ? parse_json_value(text.toUtf8()).value_or(text) : text;
    }
}

} // namespace kneepoint
