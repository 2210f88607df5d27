#include "ui/journey/request_fields.h"

#include "core/plan/line_syntax.h"
#include "core/plan/parts.h"
#include "ui/journey/body_fields.h"
#include "ui/journey/plan_form.h"
#include "ui/kit/typed_numbers.h"
#include "ui/kit/widgets.h"

namespace kneepoint {
namespace {

/// Gives the chosen request of any plan.
struct Chosen {
    const Document& document;

    auto& operator()(auto& plan) const { return document.chosen_in(plan).request(); }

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

void add_after_response(PlanForm& form, Chosen chosen) {
    form.add_text(
        {"extract", QObject::tr("Take from the response"),
         "token = json $.auth.token\nid = regex id=(\\d+)\nnext = header Location"},
        [=](const Plan& plan) { return text_of(chosen(plan).extract); },
        [=](Plan& plan, const QString& text) {
            return parse_extractors(text).map(
                [&](const auto& all) { replace_extractors(chosen(plan).extract, all); });
        });
    form.add_text(
        {"expect", QObject::tr("Check the response"), "status 200\ncontains Welcome\njson $.state = paid"},
        [=](const Plan& plan) { return text_of(chosen(plan).expect); },
        [=](Plan& plan, const QString& text) {
            return parse_expect(text).map(
                [&](const Expect& expect) { replace_checks(chosen(plan).expect, expect); });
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
            return chosen.document.chosen_in(plan).once ||
                   (step_count(plan) > 1 && scenario_index_of(plan, chosen.document.chosen_id()));
        },
        [&] {
            form.add_flag(
                {"once", QObject::tr("Only in a user's first pass"),
                 QObject::tr("A concurrent user, or a VU that loops, keeps this step's values and cookies.")},
                [=](const Plan& plan) { return chosen.document.chosen_in(plan).once; },
                [=](Plan& plan, bool on) { chosen.document.chosen_in(plan).once = on; });
        });
}

} // namespace

void add_request_fields(PlanForm& form, const Document& document) {
    const Chosen chosen{document};
    form.add_line(
        {"name", QObject::tr("Name"), QObject::tr("its method and URL, in the bar above")},
        [&document](const Plan& plan) { return document.chosen_in(plan).name; },
        [&document](Plan& plan, const QString& text) {
            document.chosen_in(plan).name = text;
            return Result<>();
        });
    add_login(form, chosen);
    form.add_text(
        {"headers", QObject::tr("Headers"), "Content-Type: application/json\nX-Api-Key: ${env:KEY}"},
        [=](const Plan& plan) { return text_of(chosen(plan).headers); },
        [=](Plan& plan, const QString& text) {
            return parse_headers(text).map([&](const auto& headers) { chosen(plan).headers = headers; });
        });
    add_body_fields(form, document);
    add_after_response(form, chosen);
}

} // namespace kneepoint
