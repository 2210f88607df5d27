#include "ui/journey/request_fields.h"

#include "core/plan/limits.h"
#include "core/plan/line_syntax.h"
#include "ui/journey/plan_form.h"
#include "ui/kit/number_box.h"
#include "ui/kit/typed_numbers.h"
#include "ui/kit/widgets.h"

namespace kneepoint {
namespace {

/// Gives the chosen request of any plan.
struct Chosen {
    const Document& document;

    auto& operator()(auto& plan) const { return request_at(plan, document.request_index()); }

    /// A getter and a setter for one of the chosen request's strings, which is stored as typed.
    template <typename TextIn>
    std::pair<PlanForm::Get<QString>, PlanForm::Parse> text(TextIn text_in) const {
        return {[=, *this](const Plan& plan) { return text_in((*this)(plan)); },
                [=, *this](Plan& plan, const QString& typed) {
                    text_in((*this)(plan)) = typed;
                    return Result<>();
                }};
    }
};

void add_login(PlanForm& form, Chosen chosen) {
    form.add_choice(
        {"auth_kind", QObject::tr("Login")}, {QObject::tr("None, or cookies"), "Basic", "Bearer"},
        [=](const Plan& plan) { return static_cast<int>(chosen(plan).auth.kind); },
        [=](Plan& plan, int index) { chosen(plan).auth = {static_cast<Auth::Kind>(index)}; });
    form.only_while([=](const Plan& plan) { return chosen(plan).auth.kind == Auth::Kind::Basic; },
                    [&] {
                        const auto [get, set] =
                            chosen.text([](auto& request) -> auto& { return request.auth.user; });
                        form.add_line({"auth_user", QObject::tr("User")}, get, set);
                    });
    form.only_while([=](const Plan& plan) { return chosen(plan).auth.kind != Auth::Kind::None; },
                    [&] {
                        const auto [get, set] =
                            chosen.text([](auto& request) -> auto& { return request.auth.secret; });
                        form.add_line({"auth", QObject::tr("Secret"),
                                       QObject::tr("the password or token, as ${token} or ${env:NAME}")},
                                      get, set);
                    });
}

void add_body(PlanForm& form, Chosen chosen) {
    form.add_choice(
        {"body_kind", QObject::tr("Sends")},
        {QObject::tr("Text or JSON"), QObject::tr("A form"), QObject::tr("A multipart form"),
         QObject::tr("A file")},
        [=](const Plan& plan) { return static_cast<int>(chosen(plan).body_kind); },
        [=](Plan& plan, int index) {
            Request& request = chosen(plan);
            request.body_kind = static_cast<BodyKind>(index);
            request.method = index > 0 && !takes_body(request) ? "POST" : request.method;
        });
    form.only_while([=](const Plan& plan) { return chosen(plan).body_kind == BodyKind::Text; },
                    [&] {
                        const auto [get, set] =
                            chosen.text([](auto& request) -> auto& { return request.body; });
                        form.add_text({"body", QObject::tr("Body"), QObject::tr("No body")}, get, set);
                    });
    form.only_while(
        [=](const Plan& plan) {
            return chosen(plan).body_kind == BodyKind::Form || chosen(plan).body_kind == BodyKind::Multipart;
        },
        [&] {
            form.add_text(
                {"form", QObject::tr("Fields"),
                 QObject::tr("user = ${user}\nphoto = @/path/photo.png, in a multipart form")},
                [=](const Plan& plan) { return text_of(chosen(plan).form); },
                [=](Plan& plan, const QString& text) {
                    return parse_form(text, chosen(plan).body_kind == BodyKind::Multipart)
                        .map([&](const auto& fields) { chosen(plan).form = fields; });
                });
        });
    form.only_while([=](const Plan& plan) { return chosen(plan).body_kind == BodyKind::File; },
                    [&] {
                        form.add_file(
                            {"body_file", QObject::tr("File")},
                            [=](const Plan& plan) { return chosen(plan).body_file; },
                            [=](Plan& plan, const QString& path) { chosen(plan).body_file = path; });
                    });
}

void add_after_response(PlanForm& form, Chosen chosen) {
    form.add_text(
        {"extract", QObject::tr("Take from the response"),
         "token = json $.auth.token\nid = regex id=(\\d+)\nnext = header Location"},
        [=](const Plan& plan) { return text_of(chosen(plan).extract); },
        [=](Plan& plan, const QString& text) {
            return parse_extractors(text).map([&](const auto& all) { chosen(plan).extract = all; });
        });
    form.add_text(
        {"expect", QObject::tr("Check the response"), "status 200\ncontains Welcome\njson $.state = paid"},
        [=](const Plan& plan) { return text_of(chosen(plan).expect); },
        [=](Plan& plan, const QString& text) {
            return parse_expect(text).map([&](const Expect& expect) { chosen(plan).expect = expect; });
        });
    form.add_line(
        {"think_s", QObject::tr("Think time"), with_local_mark(QObject::tr("seconds, as in 0.5 or 1-3"))},
        [=](const Plan& plan) {
            return chosen(plan).think == Think() ? QString() : with_local_mark(text_of(chosen(plan).think));
        },
        [=](Plan& plan, const QString& text) {
            return with_decimal_point(text).and_then(parse_think).map([&](const Think& think) {
                chosen(plan).think = think;
            });
        });
    form.add_choice(
        {"redirects", QObject::tr("Redirects")},
        {QObject::tr("As in Settings"), QObject::tr("Follow them"), QObject::tr("Do not follow them")},
        [=](const Plan& plan) {
            const auto follows = chosen(plan).follow_redirects;
            return !follows ? 0 : *follows ? 1 : 2;
        },
        [=](Plan& plan, int index) {
            chosen(plan).follow_redirects = index == 0 ? std::nullopt : std::optional(index == 1);
        });
    form.only_while(
        [=](const Plan& plan) {
            return chosen(plan).once ||
                   (plan.requests.size() > 1 && chosen.document.request_index() < plan.requests.size());
        },
        [&] {
            form.add_flag(
                {"once", QObject::tr("Only in a user's first pass"),
                 QObject::tr("A concurrent user, or a VU that loops, keeps this step's values and cookies.")},
                [=](const Plan& plan) { return chosen(plan).once; },
                [=](Plan& plan, bool on) { chosen(plan).once = on; });
        });
}

void add_setup_fields(PlanForm& form) {
    form.add_choice(
        {"setup.per", QObject::tr("Log in")}, {QObject::tr("Once"), QObject::tr("For each data row")},
        [](const Plan& plan) { return static_cast<int>(plan.setup.per_data_row); },
        [](Plan& plan, int index) { plan.setup.per_data_row = index == 1; });
    auto* period = new NumberBox(0, limits::duration_s, 1, QObject::tr("s"));
    period->allow_none(QObject::tr("never"));
    form.add_number(
        {"setup.refresh_s", QObject::tr("Again in"),
         QObject::tr("Logs in again this often, before the tokens expire.")},
        period, [](const Plan& plan) { return plan.setup.refresh_s; },
        [](Plan& plan, auto value) { plan.setup.refresh_s = value; });
}

} // namespace

void add_request_fields(PlanForm& form, const Document& document) {
    const Chosen chosen{document};
    const auto [get, set] = chosen.text([](auto& request) -> auto& { return request.name; });
    form.add_line({"name", QObject::tr("Name"), QObject::tr("its method and URL, in the bar above")}, get,
                  set);
    add_login(form, chosen);
    form.add_text(
        {"headers", QObject::tr("Headers"), "Content-Type: application/json\nX-Api-Key: ${env:KEY}"},
        [=](const Plan& plan) { return text_of(chosen(plan).headers); },
        [=](Plan& plan, const QString& text) {
            return parse_headers(text).map([&](const auto& headers) { chosen(plan).headers = headers; });
        });
    add_body(form, chosen);
    add_after_response(form, chosen);
}

void add_group_fields(PlanForm& form, const Document& document) {
    const auto in_setup = [&document](const Plan& plan) {
        return document.request_index() >= plan.requests.size();
    };
    const auto shown = [&document](const Plan& plan) {
        return plan.scenarios.empty() ? Scenario() : plan.scenarios[document.scenario_index()];
    };
    const auto edited = [&document](Plan& plan) -> Scenario& {
        return plan.scenarios.at(document.scenario_index());
    };
    form.only_while(in_setup, [&] { add_setup_fields(form); });
    form.only_while(
        [=](const Plan& plan) { return !in_setup(plan) && !plan.scenarios.empty(); },
        [&] {
            form.add_line(
                {"scenario_name", QObject::tr("Scenario")},
                [=](const Plan& plan) { return shown(plan).name; },
                [=](Plan& plan, const QString& text) {
                    edited(plan).name = text;
                    return Result<>();
                });
            form.add_choice(
                {"scenario_load", QObject::tr("Load"),
                 QObject::tr("All scenarios share the drawn profile by weight, or each has its own, drawn on "
                             "the Test page.")},
                {QObject::tr("Shared by weight"), QObject::tr("Each its own")},
                [](const Plan& plan) { return static_cast<int>(has_own_profiles(plan)); },
                [](Plan& plan, int index) { (index == 1 ? give_own_profiles : share_by_weight)(plan); });
        });
    form.only_while(
        [=](const Plan& plan) {
            return !in_setup(plan) && plan.scenarios.size() > 1 && !has_own_profiles(plan);
        },
        [&] {
            form.add_number(
                {"weight", QObject::tr("Weight")}, new NumberBox(0.001, 1e9, 3),
                [=](const Plan& plan) { return shown(plan).weight; },
                [=](Plan& plan, auto value) { edited(plan).weight = *value; });
        });
    form.only_while([=](const Plan& plan) { return !in_setup(plan) && has_own_profiles(plan); },
                    [&] {
                        auto* loops = new NumberBox(0, 1e9, 0);
                        loops->allow_none(QObject::tr("usual"));
                        form.add_number(
                            {"loops", QObject::tr("Loops"),
                             QObject::tr("A concurrent user leaves after this many passes, and not at the "
                                         "end. A VU of a rate makes this many, and not one.")},
                            loops, [=](const Plan& plan) { return shown(plan).loops; },
                            [=](Plan& plan, auto value) { edited(plan).loops = value; });
                    });
}

} // namespace kneepoint
