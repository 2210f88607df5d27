#include "core/plan/secret_finder.h"

#include <QRegularExpression>
#include <QSet>
#include <QUrl>

#include <algorithm>

namespace kneepoint {
namespace {

constexpr auto any_case = QRegularExpression::CaseInsensitiveOption;

/// The words of `X-Api-Key`, `secretAccessKey` or `user[password]`, in lower case and joined by spaces.
QString words_of(const QString& name) {
    static const QRegularExpression gap("(?:%5[BD]|[^A-Za-z])+|(?<=[a-z])(?=[A-Z])");
    return name.split(gap, Qt::SkipEmptyParts).join(' ').toLower();
}

bool is_number(QStringView text) {
    return std::ranges::all_of(text, [](QChar each) { return each.isDigit() || each == '.'; });
}

/// Whether a long word looks random. Names and sentences rarely change between digits and letters.
bool looks_random(QStringView word) {
    static const QRegularExpression uuid("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
    const auto kind_of = [](QChar each) {
        return each.isDigit() ? 0 : each.isUpper() ? 1 : each.isLower() ? 2 : 3;
    };
    qsizetype changes = 0;
    for (qsizetype i = 1; i < word.size(); ++i) {
        const int before = kind_of(word[i - 1]);
        const int now = kind_of(word[i]);
        changes += before != now && before != 3 && now != 3 && !(before == 1 && now == 2) ? 1 : 0;
    }
    // Hexadecimal of up to 24 digits is a database's id.
    const bool is_id =
        word.size() <= 24 && std::ranges::none_of(word, [](QChar each) { return each.toLower() > 'f'; });
    return 4 * changes >= word.size() && !is_id && !word.toString().contains(uuid) &&
           !word.contains(u"boundary", Qt::CaseInsensitive);
}

class SecretFinder {
public:
    explicit SecretFinder(const QString& text) : text_(text) {}

    std::vector<FoundSecret> find() {
        find_pairs();
        find_comparisons();
        find_elements();
        find_shapes();
        std::ranges::stable_sort(found_, {}, &FoundSecret::from);
        std::vector<FoundSecret> merged;
        for (const FoundSecret& each : found_) {
            if (merged.empty() || each.from >= merged.back().to) {
                merged.push_back(each);
            }
            merged.back().to = std::max(merged.back().to, each.to);
        }
        return merged;
    }

private:
    struct Span {
        qsizetype from = 0;
        qsizetype to = 0;
    };

    QStringView text_in(Span span) const { return QStringView(text_).mid(span.from, span.to - span.from); }

    void add(Span span, const QString& name) {
        if (span.to > span.from) {
            found_.push_back({span.from, span.to, name});
        }
    }

    void add_if_secret(Span span, const QString& name) {
        if (is_secret(name, text_in(span))) {
            add(span, name);
        }
    }

    /// The inside of the quoted string that starts at `start`, if one does. In a string within a string the
    /// quotes are escaped, and a quote in its value more so.
    std::optional<Span> quoted_at(qsizetype start) const {
        qsizetype quote = start;
        while (quote < text_.size() && text_[quote] == '\\') {
            ++quote;
        }
        if (quote == text_.size() || (text_[quote] != '"' && text_[quote] != '\'')) {
            return std::nullopt;
        }
        const qsizetype escapes = quote - start;
        const qsizetype last = std::min(text_.size(), quote + longest_value);
        for (qsizetype i = quote + 1, backslashes = 0; i < last; ++i) {
            if (text_[i] == text_[quote] && backslashes % (2 * escapes + 2) == escapes) {
                return Span{quote + 1, i - escapes};
            }
            backslashes = text_[i] == '\\' ? backslashes + 1 : 0;
        }
        return Span{quote + 1, last};
    }

    /// Adds the strings of the list or the object at `start`, except its names. Returns where it ends.
    qsizetype add_members(qsizetype start, const QString& name) {
        qsizetype at = start;
        for (int depth = 0; at < text_.size() && (at == start || depth > 0); ++at) {
            if (const auto string = quoted_at(at)) {
                const qsizetype closing = string->to + string->from - at;
                if (!QStringView(text_).mid(closing, 8).trimmed().startsWith(':')) {
                    add_if_secret(*string, name);
                }
                at = closing - 1;
            } else {
                depth += QStringView(u"[{").contains(text_[at])   ? 1
                         : QStringView(u"]}").contains(text_[at]) ? -1
                                                                  : 0;
            }
        }
        return at;
    }

    /// A value with no quotes. That of `name: value` may have spaces, and that of `name=value` may not.
    Span bare_at(qsizetype start, bool follows_colon) const {
        const QStringView ends = follows_colon ? u"\r\n,;\"\\<)}]" : u"\r\n\t &;#\"\\<";
        const qsizetype last = std::min(text_.size(), start + longest_value);
        qsizetype end = start;
        while (end < last && !ends.contains(text_[end])) {
            ++end;
        }
        return {start, start + text_in({start, end}).trimmed().size()};
    }

    void find_pairs() {
        static const QRegularExpression name_and_sign(
            R"re((?<![\w.%\[\]-])([\w.%\[\]-]{1,120}+)(?:\\*+["']\s*+([:=])\s*+|[ \t]*+(:)(?!//)[ \t]*+|(=)(?!==?\s*["'`])|[ \t]++(=)(?!=)>?[ \t]*+))re");
        // In `name="csrf" value="…"` and `{"key": "token", "value": "…"}`, one pair names the next one's
        // value.
        QString announced;
        qsizetype announced_until = 0;
        qsizetype done_until = 0;
        for (const auto& match : name_and_sign.globalMatch(text_)) {
            const qsizetype start = match.capturedEnd();
            if (start < done_until || start == text_.size()) {
                continue;
            }
            const QString given = match.captured(1).toLower();
            const bool is_announced = start < announced_until && (given == u"value" || given == u"content");
            const QString name = is_announced ? announced : match.captured(1);
            const auto quoted = quoted_at(start);
            if (quoted && (given == u"name" || given == u"key")) {
                announced = text_in(*quoted).left(120).toString();
                announced_until = quoted->to + 200;
            }
            const bool follows_colon = match.capturedView(match.lastCapturedIndex()) == u":";
            if (!quoted && QStringView(u"[{").contains(text_[start])) {
                done_until = is_secret(name, u"short") ? add_members(start, name) : done_until;
            } else if (const Span value = quoted.value_or(bare_at(start, follows_colon));
                       is_secret(name, text_in(value)) || (!quoted && hides_secret(text_in(value)))) {
                add(value, name);
                done_until = value.to;
            }
        }
    }

    /// Whether a percent-encoded value, such as a URL to return to, has a secret inside.
    static bool hides_secret(QStringView value) {
        if (!value.contains(u"%3", Qt::CaseInsensitive) && !value.contains(u"%253")) {
            return false;
        }
        const QString decoded = QUrl::fromPercentEncoding(value.toUtf8());
        return decoded.size() < value.size() && !value.contains('=') && !find_secrets(decoded).empty();
    }

    /// As in `password == "…"`, either way round.
    void find_comparisons() {
        static const QRegularExpression comparison(
            R"re((?<![\w-])([\w-]{1,120}+)["'\]]*+\s*+[=!]==?\s*+["'`]([^"'`\n]{1,2000}+))re"
            R"re(|["'`]([^"'`\n]{1,2000}+)["'`]\s*+[=!]==?\s*+(?:[\w()]++\.)*+(\w++))re");
        static const QRegularExpression marker("^(undefined|string|[A-Z_ <>-]+)$");
        for (const auto& match : comparison.globalMatch(text_)) {
            const int group = match.hasCaptured(2) ? 2 : 3;
            if (!match.captured(group).contains(marker)) {
                add_if_secret({match.capturedStart(group), match.capturedEnd(group)},
                              match.captured(group == 2 ? 1 : 4));
            }
        }
    }

    void find_elements() {
        static const QRegularExpression element(
            R"re(<(?:\w+:)?([\w.-]++)(?:\s[^<>]*+)?>\s*+(?|<!\[CDATA\[(.{0,20000}?)\]\]>|([^<]*[^<\s]))\s*+</)re",
            QRegularExpression::DotMatchesEverythingOption);
        static const QRegularExpression multipart_field(
            R"re(\bname="([^"\r\n]++)"\r?\n(?:[^\r\n]++\r?\n){0,5}\r?\n([^\r\n]++))re");
        for (const QRegularExpression* pattern : {&element, &multipart_field}) {
            for (const auto& match : pattern->globalMatch(text_)) {
                add_if_secret({match.capturedStart(2), match.capturedEnd(2)}, match.captured(1));
            }
        }
    }

    void find_shapes() {
        static const QRegularExpression known(
            R"re((?|\b(eyJ[\w-]{8,}+\.[\w.-]++))re"
            R"re(|\b(?:Bearer +(?=[\w.~+/=-]{8})|Basic +(?=[A-Za-z+/]*+[\d=]|[A-Z]?[a-z]++[A-Z]))([\w.~+/=-]++))re"
            R"re(|(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[^-]++|-(?!----END))*+(?:-----END [A-Z ]++-----)?))re"
            R"re(|://[^/:@\s"]*+:([^/@\s"]++)@)re"
            R"re(|\b((?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}+|(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|sk-|hf_|npm_|whsec_)[\w-]{16,}+))re"
            R"re(|/services/T\w++/B\w++/(\w++)|/webhooks/\d++/([\w-]++)|/bot(\d++:[\w-]++)))re");
        for (const auto& match : known.globalMatch(text_)) {
            add({match.capturedStart(1), match.capturedEnd(1)}, "secret");
        }
        // A longer run is a file's content. One before an extension is a file's name.
        static const QRegularExpression run(R"((?<![\w+/-])[\w+/-]{20,2048}+(?![\w+/-]))");
        static const QRegularExpression word(R"([\w+-]{20,}+(?!\.[a-z][a-z\d]{1,4}\b)=*)");
        for (const auto& outer : run.globalMatch(text_)) {
            const qsizetype from = outer.capturedStart();
            const Span whole{from, outer.capturedEnd()};
            // Slashes part a URL's path, but are also digits of Base64.
            if (text_[from] != '/' && text_in(whole).contains('/') && outer.capturedLength() >= 40 &&
                !text_in(whole).contains('-') &&
                (from == 0 || !QStringView(u".:").contains(text_[from - 1])) &&
                looks_random(text_in(whole))) {
                add(whole, "secret");
                continue;
            }
            for (const auto& match : word.globalMatch(text_.mid(from, outer.capturedLength() + 6))) {
                if (looks_random(match.capturedView())) {
                    add({from + match.capturedStart(), from + match.capturedEnd()}, "secret");
                }
            }
        }
    }

    /// No credential is longer, and the limit keeps the search linear.
    static constexpr qsizetype longest_value = 16 << 10;

    const QString& text_;
    std::vector<FoundSecret> found_;
};

} // namespace

bool is_secret(const QString& name, QStringView value) {
    static const QRegularExpression may_be_secret(
        "pass|pw|secret|token|key|auth|cookie|cred|sig|hmac|jwt|bearer|assert|saml|sess|sid|[cx]srf|otp|pin|"
        "cv[cv]|code|ticket|nonce|card",
        any_case);
    if (!name.contains(may_be_secret) || value.isEmpty() ||
        QStringList{"true", "false", "null"}.contains(value)) {
        return false;
    }
    static const QRegularExpression describes_one(
        " (type|count|url|uri|endpoint|name|mode|method|length|size|expiry|expires( in| "
        "at)?|ttl|timeout|policy|required|enabled|limit|version|algorithm|provider)$");
    static const QRegularExpression always(
        R"(passw(or)?d|pass ?phrase|secret(?!ar)|(token|api ?key|authorization|sess(ion)? ?id)$|(private|access|application|subscription|signing|license) ?key)"
        R"(|^x key$|(mfa|fa|sms) ?code|card ?(number|no)$)"
        R"(|\b(pwd?|pass|passcode|cookie|auth|authentication|credentials?|sig|signature|hmac|jwt|bearer|assertion|saml ?(response)?|sid|[cx]srf|t?otp|pin|cv[cv])\b)");
    static const QRegularExpression if_long(
        R"(\b(tokens?|session|ticket|nonce)\b|\bkeys?$|^((auth\w*|access|verification|security|reset|invite|recovery|device) )?code( verifier)?$)");
    static const QRegularExpression ordinary_key(
        R"(\b(sort|order|primary|foreign|public|cache|idempotency|partition|routing|project|issue|object) keys?$)");
    constexpr qsizetype long_enough = 8;
    const QString words = words_of(name);
    if (words.contains(describes_one) || words.contains(ordinary_key)) {
        return false;
    }
    return words.contains(always) || (words.contains(if_long) && value.size() >= long_enough) ||
           (words.endsWith("tokens") && !is_number(value));
}

std::vector<FoundSecret> find_secrets(const QString& text) {
    return SecretFinder(text).find();
}

} // namespace kneepoint
