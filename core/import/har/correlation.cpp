#include "core/import/har/correlation.h"

#include "core/import/har/source_choice.h"
#include "core/import/har/step_names.h"
#include "core/import/har/value_shapes.h"
#include "core/plan/secret_finder.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::har {
namespace {

using Place = Field::Place;

QString reference_for(const QString& name, Source::Coding coding, const Field& field) {
    switch (coding) {
    case Source::Coding::Percent:
        return field.place == Place::Query || field.place == Place::Referer ||
                       (field.place == Place::Form && field.from > 0)
                   ? "${raw:" + name + '}'
                   : "${js:decodeURIComponent(" + name + ")}";
    case Source::Coding::JavaScript:
        return R"(${js:JSON.parse('"' + )" + name + R"( + '"')})";
    case Source::Coding::Plain:
        break;
    }
    return reference_to(name);
}

QString description_of(const Field& field) {
    const QString name = field.name.left(60);
    return field.is_segment               ? QObject::tr("a part of the path")
           : field.place == Place::Header ? QObject::tr("the header %1").arg(name)
           : field.place == Place::Cookie ? QObject::tr("the cookie %1").arg(name)
           : name.isEmpty()               ? QObject::tr("a part of the body")
                                          : QObject::tr("the field %1").arg(name);
}

std::vector<std::reference_wrapper<Field>> with_words(std::vector<Field>& fields) {
    std::vector<std::reference_wrapper<Field>> all(fields.begin(), fields.end());
    for (Field& field : fields) {
        all.insert(all.end(), field.words.begin(), field.words.end());
    }
    return all;
}

class Correlator {
public:
    Correlator(std::vector<Step>& steps, ImportedPlan& imported) : steps_(steps), imported_(imported) {
        for (Step& step : steps) {
            fields_.push_back(step.request.message.is_base64 ? std::vector<Field>()
                                                             : fields_of(step.request));
        }
    }

    void run() {
        take_logins();
        QSet<QString> values;
        for (std::vector<Field>& fields : fields_) {
            for (const Field& field : with_words(fields)) {
                values << field.value;
            }
        }
        SourceChoice choice(steps_, values - QSet<QString>{"", "0", "-1"});
        for (std::size_t step = 0; step < steps_.size(); ++step) {
            for (Field& field : fields_[step]) {
                settle(field, step, choice);
            }
            put_replacements(fields_[step]);
            steps_[step].name = step_name_of(steps_[step].request);
        }
        report();
    }

private:
    /// A value that a step extracts.
    struct Taken {
        std::size_t step = 0;
        Source source;
        std::vector<std::size_t> users;
    };

    /// What a value has become. With neither, it stays as it was recorded.
    struct Outcome {
        std::optional<std::size_t> taken;
        QString replacement;
    };

    QString new_name(const QString& wanted) {
        static const QRegularExpression reserved(
            R"(^(\d|(in|for|new|class|default|case|do|if|var|response|vars|base)$|base_))");
        QString stem = variable_name_for(snake_case(wanted).remove(QRegularExpression("^x_")));
        stem = stem.contains(reserved) ? "the_" + stem : stem;
        QString name = stem;
        for (int number = 2; names_.contains(name); ++number) {
            name = stem + '_' + QString::number(number);
        }
        names_ << name;
        return name;
    }

    QString column_for(const Field& field) {
        if (!columns_.contains(field.value)) {
            header_ << (columns_[field.value] = new_name(field.name)).toUtf8();
            row_ << field.value.toUtf8();
        }
        return reference_to(columns_[field.value]);
    }

    static bool is_typed(const Field& field) {
        return field.place == Place::Form || field.place == Place::Body || field.place == Place::Query ||
               field.place == Place::Login;
    }

    /// The user's name goes with the password or, in a sign-in of two pages, a little before it.
    Field* user_field_for(std::size_t step) {
        for (std::size_t back = 0; back <= std::min<std::size_t>(step, 10); ++back) {
            for (Field& field : with_words(fields_[step - back])) {
                if (is_typed(field) && names_user(field.name) && !names_password(field.name) &&
                    (back == 0 || steps_[step - back].request.method == "POST") &&
                    (field.place != Place::Query || steps_[step].request.body == RequestBody())) {
                    return &field;
                }
            }
        }
        return nullptr;
    }

    void take_logins() {
        for (std::size_t step = 0; step < steps_.size(); ++step) {
            for (Field& field : with_words(fields_[step])) {
                if (!is_typed(field) || !names_password(field.name)) {
                    continue;
                }
                if (Field* user = user_.isEmpty() ? user_field_for(step) : nullptr) {
                    user_ = user->value;
                    user->replacement = column_for(*user);
                }
                field.replacement = column_for(field);
                passwords_ << field.value;
                steps_[step].sends_password = field.place != Place::Login;
            }
        }
    }

    /// A path that starts with the user's name may be the user's own, or be the same for all.
    QString reference_to_user(const Field& field) {
        if (names_user(field.name) || user_.contains('@')) {
            return column_for(field);
        }
        if (recorded_user_.isEmpty()) {
            recorded_user_ = new_name("recorded_user");
            set_variable(imported_.plan.variables, recorded_user_, as_literal(user_));
            imported_.notes
                << QObject::tr(
                       "Some URLs or fields hold the recorded user's name. There it is the variable %1, "
                       "which is the same for all users. If each needs its own, add a column of that name.")
                       .arg(recorded_user_);
        }
        return reference_to(recorded_user_);
    }

    void settle(Field& field, std::size_t step, SourceChoice& choice) {
        if (!field.replacement.isEmpty()) {
            return;
        }
        if (field.value == user_ ||
            (passwords_.contains(field.value) && is_typed(field) && steps_[step].sends_password)) {
            field.replacement = field.value == user_ ? reference_to_user(field) : column_for(field);
            return;
        }
        Sought sought(field, *steps_[step].entry);
        const QString identity = sought.identity();
        const bool is_new = !outcomes_.contains(identity);
        // The Referer only repeats an earlier URL, and the server's own cookies replace recorded ones.
        if (is_new && field.place == Place::Referer) {
            return;
        }
        if (const auto chosen =
                is_new && field.place != Place::Cookie ? choice.choose(sought, step) : std::nullopt) {
            outcomes_[identity].taken = take(*chosen, sought);
        } else if (is_new && !field.words.empty() && !is_secret(field.name, field.value) &&
                   !is_whole_token(field)) {
            for (Field& word : field.words) {
                settle(word, step, choice);
            }
            return;
        } else if (is_new) {
            outcomes_[identity].replacement = without_source(field, sought, step);
        }
        const Outcome& outcome = outcomes_[identity];
        field.replacement = outcome.taken ? use(taken_[*outcome.taken], field, step) : outcome.replacement;
    }

    /// As Base64 is, whose words mean nothing alone.
    static bool is_whole_token(const Field& field) {
        static const QRegularExpression base64(R"(^[A-Za-z0-9+/]{16,}={0,2}$)");
        return field.value.contains(base64) && is_distinctive(field.value);
    }

    std::size_t take(SourceChoice::Chosen chosen, const Sought& sought) {
        Source& source = chosen.source;
        const auto same = std::ranges::find_if(taken_, [&](const Taken& each) {
            Extractor unnamed = each.source.extractor;
            unnamed.name.clear();
            return each.step == chosen.step && unnamed == source.extractor &&
                   each.source.coding == source.coding;
        });
        if (same != taken_.end()) {
            return same - taken_.begin();
        }
        static const QRegularExpression plural("(?<!s)s$");
        const bool is_nameless = sought.name.isEmpty() || snake_case(sought.name) == "authorization";
        const bool has_telling_name =
            !subject_of(source.name).isEmpty() || snake_case(source.name) == "token";
        source.extractor.name =
            new_name((is_nameless || sought.is_in_path) && has_telling_name ? source.name
                     : sought.is_in_path ? QString(sought.name).remove(plural) + '_' +
                                               (source.name.isEmpty() ? "id" : source.name)
                                         : sought.name);
        steps_[chosen.step].request.extract.push_back(source.extractor);
        taken_.push_back({chosen.step, source});
        return taken_.size() - 1;
    }

    QString use(Taken& taken, const Field& field, std::size_t step) {
        if (field.place != Place::Referer) {
            taken.users.push_back(step);
        }
        steps_[step].last_source = std::max(steps_[step].last_source, std::optional(taken.step));
        return reference_for(taken.source.extractor.name, taken.source.coding, field);
    }

    /// The replacement, if the value gets one.
    QString without_source(const Field& field, const Sought& sought, std::size_t step) {
        static const QRegularExpression once_only("idempoten|(request|correlation|trace|operation)_id");
        const Entry& entry = *steps_[step].entry;
        const auto list = [&](const QString& outcome) {
            unresolved_.push_back({step, description_of(field), outcome});
        };
        const bool is_credential =
            field.place == Place::Cookie
                ? sought.is_distinctive
                : !field.is_segment && (is_secret(field.name, field.value) || field.value.startsWith("eyJ"));
        if (is_uuid(field.value) && snake_case(field.name).contains(once_only)) {
            // A server may answer a repeated key from its cache.
            list(QObject::tr("Each request gets a new UUID there."));
            return "${uuid}";
        }
        if (is_credential) {
            const QString reference = column_for(field);
            list(QObject::tr("It is the column %1 of the data file. Put a live one there.")
                     .arg(columns_[field.value]));
            return reference;
        }
        const bool is_id = is_digits(field.value) && field.value != "0" &&
                           (field.is_segment || role_of(field.name) == Role::Id);
        if (!(sought.is_distinctive || is_id) || entry.is_asset) {
            return {};
        }
        for (const auto& [per_s, format] : {std::pair(1e3, "${now:ms}"), {1.0, "${now:unix}"}}) {
            if (is_digits(field.value) && std::abs(field.value.toDouble() / per_s - entry.start_s) < 60) {
                list(QObject::tr("It is the time of the request, and becomes %1.").arg(format));
                return format;
            }
        }
        list(QObject::tr("It is sent as recorded."));
        return {};
    }

    void report() {
        for (const Taken& taken : taken_) {
            QStringList users;
            std::ranges::transform(taken.users, std::back_inserter(users),
                                   [&](std::size_t step) { return steps_[step].name; });
            users.removeDuplicates();
            imported_.correlations.push_back(
                {taken.source.extractor.name, steps_[taken.step].name, users, taken.source.extractor});
        }
        for (const auto& [step, what, outcome] : unresolved_) {
            imported_.unresolved << QString("%1: %2. %3").arg(steps_[step].name, what, outcome);
        }
        if (!unresolved_.empty() && std::ranges::all_of(steps_, [](const Step& each) {
                return each.entry->response_text().isEmpty();
            })) {
            imported_.notes << QObject::tr("The recording has no response bodies, in which values could be "
                                           "found. Save it with its content.");
        }
        if (!header_.isEmpty()) {
            add_data_file({".users.csv", csv_line(header_) + csv_line(row_)}, DataSource::Order::Sequential,
                          imported_);
            imported_.notes << QObject::tr("The data file has the columns %1, with the recorded values. Add "
                                           "a row for each further user.")
                                   .arg(QString::fromUtf8(header_.join(", ")));
        }
    }

    struct Unresolved {
        std::size_t step = 0;
        QString what;
        QString outcome;
    };

    std::vector<Step>& steps_;
    ImportedPlan& imported_;
    /// Of each step.
    std::vector<std::vector<Field>> fields_;
    /// By a value's identity. Its first use decides.
    QHash<QString, Outcome> outcomes_;
    std::vector<Taken> taken_;
    std::vector<Unresolved> unresolved_;
    QSet<QString> names_;

    QString user_;
    QString recorded_user_;
    QSet<QString> passwords_;
    /// The data file: the column of each value, and its two lines.
    QHash<QString, QString> columns_;
    QByteArrayList header_;
    QByteArrayList row_;
};

} // namespace

void correlate(std::vector<Step>& steps, ImportedPlan& imported) {
    Correlator(steps, imported).run();
}

} // namespace kneepoint::har
