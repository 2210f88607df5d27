#include "core/import/har/value_shapes.h"

#include "core/plan/secret_finder.h"

#include <QRegularExpression>

namespace kneepoint::har {
namespace {

const QRegularExpression& id_ending() {
    static const QRegularExpression ending("(^|_)((id|uuid|guid|uid|pk|number|no|nr|num|index|slug|key|sku|"
                                           "ref|reference|handle|cursor|token|nonce)s?|"
                                           "(version|revision|rev|etag|if_match))$");
    return ending;
}

} // namespace

bool is_digits(const QString& value) {
    return !value.isEmpty() &&
           std::ranges::all_of(value, [](QChar each) { return each >= '0' && each <= '9'; });
}

bool is_uuid(const QString& value) {
    static const QRegularExpression form("^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$");
    return value.size() == 36 && value.contains(form);
}

bool is_distinctive(const QString& value, const QString& name) {
    // Dates, versions, addresses and URLs have digits too.
    static const QRegularExpression ordinary(
        R"(\s|://|^/[a-z]+/|@|^[{\[<]|^v?[\d.,:TZ+x-]*[.,:x-][\d.,:TZ+x-]*$|^[1-9]0+$|^9+$|^[a-z]+/[a-z.+-]+\d?$)");
    static const QRegularExpression mixed(R"(\d{4}|\d[A-Za-z].*\d|[A-Za-z]\d+[A-Za-z]|([a-z][A-Z]{2}.*){2})");
    constexpr qsizetype shortest = 6;
    constexpr qsizetype longest = 1 << 20;
    if (value.size() < shortest || value.size() > longest) {
        return false;
    }
    return is_uuid(value) ||
           (!value.contains(ordinary) && (is_digits(value) || is_secret(name, value) ||
                                          (value.size() >= 8 && value.left(200).contains(mixed))));
}

QString snake_case(const QString& name) {
    static const QRegularExpression gap("[^A-Za-z0-9]+|(?<=[a-z0-9])(?=[A-Z])");
    return name.left(80).split(gap, Qt::SkipEmptyParts).join('_').toLower();
}

Role role_of(const QString& name) {
    static const QRegularExpression position("^(page|start|step|line|sort|tab)_");
    const QString words = snake_case(name);
    const auto match = id_ending().match(words);
    return !match.hasMatch() || words.contains(position) ? Role::None
           : match.hasCaptured(4)                        ? Role::Version
                                                         : Role::Id;
}

QString subject_of(const QString& name) {
    static const QRegularExpression inflection("(ies|es|s|y|e)$");
    return snake_case(name).remove(id_ending()).section('_', -1).remove(inflection);
}

bool names_password(const QString& name) {
    static const QRegularExpression word("passw(or)?d|passphrase|(^|_)(pass|pwd?|passcode|pin)(_|$)");
    return snake_case(name).contains(word) && is_secret(name, u"value");
}

bool names_user(const QString& name) {
    static const QRegularExpression word(
        "(^|_)(user|username|uname|usr|login|loginfmt|log|e?mail|account|identifier|identity|"
        "profile|member|u)s?(_(name|id|address|or_\\w+))?$|^name$");
    return snake_case(name).contains(word);
}

} // namespace kneepoint::har
