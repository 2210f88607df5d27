#include "core/import/har/source_choice.h"

#include "core/import/har/value_shapes.h"

#include <QRegularExpression>

#include <ranges>

namespace kneepoint::har {
namespace {

/// What a request is about: the last word of its path.
QString subject_of_path(const QUrl& url) {
    static const QRegularExpression last_word(R"(.*/([A-Za-z_-]{3,})(?![^/.]))");
    return subject_of(last_word.match(url.path()).captured(1));
}

} // namespace

Sought::Sought(const Field& field, const Entry& entry)
    : value(field.value), name(field.name), is_in_path(field.is_segment), subject(subject_of(field.name)) {
    is_distinctive = har::is_distinctive(value, is_in_path ? QString() : name);
    context = subject.isEmpty() && !is_in_path ? field.text->left(10'000) : QString();
    subject = subject.isEmpty() && !is_in_path ? subject_of_path(entry.url) : subject;
}

QString Sought::identity() const {
    const Role role = is_in_path || is_digits(value) ? std::max(Role::Id, role_of(name)) : role_of(name);
    return is_distinctive ? value
                          : QStringList{value, subject, QString::number(static_cast<int>(role))}.join('\n');
}

SourceChoice::SourceChoice(const std::vector<Step>& steps, const QSet<QString>& values) : steps_(steps) {
    for (const Step& step : steps) {
        const auto found = responses_.emplace_back(*step.entry).sources_of(values);
        for (auto each = found.begin(); each != found.end(); ++each) {
            for (const Source& source : each.value()) {
                candidates_[each.key()].push_back({responses_.size() - 1, source});
            }
        }
    }
}

bool SourceChoice::may_search(std::size_t step) {
    left_to_search_ -= responses_[step].size();
    return left_to_search_ >= 0;
}

std::optional<int> SourceChoice::score_of(const Sought& sought, const Chosen& candidate) const {
    static const QStringList people{"user", "account", "customer", "member", "owner", "author", "assigne"};
    const Source& source = candidate.source;
    const Entry& entry = *steps_[candidate.step].entry;
    const bool has_same_name = !source.name.isEmpty() && snake_case(source.name) == snake_case(sought.name);
    const int form = static_cast<int>(source.kind) + (source.is_in_list ? 0 : 40);
    if (sought.is_distinctive) {
        return form + (has_same_name ? 10 : 0);
    }
    // What a form was filled in with, it sends back. A hidden or chosen word is the same for all users.
    const bool may_differ =
        source.kind == Source::Kind::FilledField || sought.value.contains(QRegularExpression("[\\d@]"));
    if (has_same_name &&
        (source.kind == Source::Kind::FilledField || source.kind == Source::Kind::SetField) && may_differ) {
        return 200 + form;
    }
    const QString named =
        subject_of(source.name).isEmpty() ? subject_of(source.owner) : subject_of(source.name);
    const bool is_same_subject =
        !sought.subject.isEmpty() && (named.isEmpty() ? subject_of_path(entry.url) : named) == sought.subject;
    const bool is_number = is_digits(sought.value);
    const bool is_person = people.contains(sought.subject);
    // A number that is called after a thing, as in "owner": 7, is its id.
    const bool names_thing =
        is_number && role_of(sought.name) == Role::None && (is_same_subject || is_person);
    const Role role = sought.is_in_path || names_thing ? Role::Id : role_of(sought.name);
    if (role == Role::None || role != role_of(source.name)) {
        return std::nullopt;
    }
    const bool has_made_it = entry.begun.method != "GET";
    if (is_same_subject) {
        return 100 + form + (has_made_it ? 20 : 0);
    }
    // A bare id, as in GraphQL, is of whatever its request speaks of.
    const bool is_bare = has_same_name && subject_of(sought.name).isEmpty() && !sought.is_in_path;
    if (is_bare && !named.isEmpty() && sought.context.contains(named, Qt::CaseInsensitive)) {
        return 60 + form;
    }
    // As where POST /checkout gives the id for /orders/7, or GET /me that for /users/7.
    const bool may_be_same = (named.isEmpty() || is_bare || (is_person && people.contains(named))) &&
                             (has_made_it || sought.value.size() > 1 || is_person);
    return may_be_same && is_number && !source.is_in_list && source.kind != Source::Kind::Link
               ? std::optional(form)
               : std::nullopt;
}

std::optional<SourceChoice::Chosen> SourceChoice::choose(const Sought& sought, std::size_t first_use) {
    constexpr int most_confirmed = 40;
    std::optional<Chosen> best;
    int best_score = -1;
    int confirmed = 0;
    // Of equally good ones, the latest is the likeliest to be what the browser used.
    for (const Chosen& found : std::views::reverse(candidates_[sought.value])) {
        if (found.step >= first_use || score_of(sought, found).value_or(-1) <= best_score ||
            ++confirmed > most_confirmed || !may_search(found.step)) {
            continue;
        }
        Chosen candidate = found;
        if (responses_[found.step].confirm(candidate.source, sought.value)) {
            if (const int score = score_of(sought, candidate).value_or(-1); score > best_score) {
                best = candidate;
                best_score = score;
            }
        }
    }
    return best ? best : by_boundaries(sought, first_use);
}

std::optional<SourceChoice::Chosen> SourceChoice::by_boundaries(const Sought& sought, std::size_t first_use) {
    const bool has_own_name =
        !sought.is_in_path && role_of(sought.name) == Role::Id && sought.name.toLower() != "id";
    if (!sought.is_distinctive && !(has_own_name && is_digits(sought.value))) {
        return std::nullopt;
    }
    for (std::size_t end = first_use; end > 0 && may_search(end - 1); --end) {
        const std::size_t step = end - 1;
        auto source = responses_[step].source_by_boundaries(sought.value,
                                                            sought.is_distinctive ? QString() : sought.name);
        if (source && responses_[step].confirm(*source, sought.value)) {
            return Chosen{step, *source};
        }
    }
    return std::nullopt;
}

} // namespace kneepoint::har
