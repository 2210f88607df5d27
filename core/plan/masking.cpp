#include "core/plan/masking.h"

#include "core/plan/secret_finder.h"

#include <QRegularExpression>
#include <QSet>
#include <QUrl>

#include <algorithm>
#include <span>
#include <vector>

namespace kneepoint {
namespace {

/// A text's ASCII letters and digits. Servers escape all else in any number of ways, even twice over, but
/// leave those alone.
struct Skeleton {
    QByteArray letters;
    /// Where each one starts and ends in the text.
    std::vector<std::pair<qsizetype, qsizetype>> places;
    /// Such a letter may be an escape, as in \n, after which a word starts.
    std::vector<bool> follows_backslash;

    /// Without `with_places`, only `letters` is filled in, which is much quicker.
    explicit Skeleton(const QString& text, bool with_places = true) {
        static const QRegularExpression word(
            R"([A-Za-z\d]+|(?|%(?:25)*([[:xdigit:]]{2})|\\+u([[:xdigit:]]{4})|&(?:amp;)*#x([[:xdigit:]]{1,6});)|&(?:amp;)*(?:#(\d{1,7})|\w{1,8});)");
        for (const auto& match : word.globalMatch(text)) {
            // An escape counts only if it stands for a letter or a digit.
            const int code =
                match.hasCaptured(1) ? match.captured(1).toInt(nullptr, 16) : match.captured(2).toInt();
            const bool is_word = match.capturedView().front().isLetterOrNumber();
            if (is_word && !with_places) {
                letters += match.capturedView().toLatin1().toLower();
            } else if (is_word) {
                for (qsizetype place = match.capturedStart(); place < match.capturedEnd(); ++place) {
                    add(text[place], place, place + 1, place > 0 && text[place - 1] == '\\');
                }
            } else if (code < 0x80 && QChar(code).isLetterOrNumber()) {
                add(QChar(code), match.capturedStart(), match.capturedEnd(), false);
            }
        }
    }

    void add(QChar letter, qsizetype from, qsizetype to, bool is_escape) {
        letters += letter.toLower().toLatin1();
        places.emplace_back(from, to);
        follows_backslash.push_back(is_escape);
    }

    bool starts_word(qsizetype index) const {
        return index == 0 || index == letters.size() || places[index].first > places[index - 1].second ||
               follows_backslash[index - 1];
    }
};

/// This much of a secret gives it away. It is as many letters as fit in a word.
constexpr qsizetype telling = 8;

/// Calls `visit` with each run of `telling` letters as one word, and with where it starts.
template <typename Visit>
void visit_fragments(const QByteArray& letters, Visit visit) {
    quint64 fragment = 0;
    for (qsizetype i = 0; i < letters.size(); ++i) {
        fragment = fragment << 8 | static_cast<uchar>(letters[i]);
        if (i + 1 >= telling) {
            visit(fragment, i + 1 - telling);
        }
    }
}

/// A pattern matches nothing at all in a text that was cut within a surrogate pair.
QString well_formed(const QString& text) {
    return text.isValidUtf16() ? text : QString::fromUtf8(text.toUtf8());
}

/// Puts one mask in place of each run of hidden characters.
QString with_masks(const QString& text, const std::vector<bool>& hidden) {
    QString shown;
    for (qsizetype i = 0; i < text.size(); ++i) {
        if (!hidden[i]) {
            shown += text[i];
        } else if (i == 0 || !hidden[i - 1]) {
            shown += mask;
        }
    }
    return shown;
}

void hide(std::vector<bool>& hidden, qsizetype from, qsizetype to) {
    std::fill(hidden.begin() + from, hidden.begin() + to, true);
}

bool is_harmless_parameter(const QString& name, const QString& value) {
    static const QRegularExpression nothing_to_tell(R"(^(\d{0,3}|true|false|(\$\{[^{}]*\}|•••|[-,_/:])+)$)");
    static const QRegularExpression layout(
        R"(^(page|per_?page|page_?size|limit|offset|size|count|start|skip|sort(_?by)?|order(_?by)?|dir(ection)?|format|lang(uage)?|locale|v|(api-?)?version|type|tab|view|mode|status|delay|ms|bytes)$)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression plain(R"(^[\w,.-]{1,20}$)");
    static const QRegularExpression flag("^[a-z_-]{0,12}$");
    return value.contains(nothing_to_tell) ||
           (name.isEmpty() ? value.contains(flag) : name.contains(layout) && value.contains(plain));
}

/// Calls `visit` with the place of each value in a URL's query, matrix parameters or fragment that may be
/// private. The text may hold any number of URLs.
template <typename Visit>
void visit_private_values(const QString& text, Visit visit) {
    // A typed URL may have spaces, so one that is alone in the text goes on to its end.
    static const QRegularExpression tail(
        R"((?:^(?:[A-Z]+ )?[^\s"'<>?#]*+[?#](?!\s)([^\n]*+)$)|[\w/}•][?#;](?=[\w.%\[\]-]*+=|[\w-]{13})([^\s"'<>]*+))");
    static const QRegularExpression parameter(R"((?:(?:amp;)?([^=&;#]*+)=)?((?:\$\{[^{}]*\}|[^&#])*+))");
    for (const auto& url : tail.globalMatch(text)) {
        const int group = url.lastCapturedIndex();
        for (const auto& match : parameter.globalMatch(url.captured(group))) {
            if (!is_harmless_parameter(match.captured(1), match.captured(2))) {
                visit(url.capturedStart(group) + match.capturedStart(2),
                      url.capturedStart(group) + match.capturedEnd(2));
            }
        }
    }
}

/// A redirect's path may be a token of any shape, as in /reset/x7Kq. Only plain words and numbers are shown.
QStringList private_parts_of_location(const QString& location) {
    static const QRegularExpression around_path(R"(^(\w+:)?//[^/?#]*|[?#].*)");
    static const QRegularExpression plain(
        R"(^(\d{1,5}|v\d|•••|[A-Z]?[a-z]{1,14}([-_.][a-z]{1,14}){0,3}2?)$)");
    QStringList parts = QString(location).remove(around_path).split('/', Qt::SkipEmptyParts);
    parts.removeIf([](const QString& part) { return part.contains(plain); });
    return parts + private_values_in(location);
}

} // namespace

QString without(QString text, const QStringList& secrets) {
    // A secret that is shorter than `telling` is hidden only where it stands whole, and one of two
    // characters not at all, since that would garble the text.
    constexpr qsizetype shortest = 3;
    constexpr qsizetype longest_encoded = 1000;
    if (secrets.isEmpty()) {
        return text;
    }
    text = well_formed(text);
    const Skeleton skeleton(text);
    std::vector<bool> hidden(text.size());
    const auto hide_letters = [&](qsizetype first, qsizetype count) {
        hide(hidden, skeleton.places[first].first, skeleton.places[first + count - 1].second);
    };
    // A worker waits for this, and the secrets may be a whole request, so only the text's fragments are kept.
    QHash<quint64, bool> is_telling;
    visit_fragments(skeleton.letters, [&](quint64 fragment, qsizetype) { is_telling[fragment] = false; });
    const auto mark = [&](quint64 fragment, qsizetype) {
        if (const auto found = is_telling.find(fragment); found != is_telling.end()) {
            *found = true;
        }
    };
    for (const QString& secret : QSet<QString>(secrets.begin(), secrets.end())) {
        const QByteArray letters = Skeleton(well_formed(secret), false).letters;
        visit_fragments(letters, mark);
        // In base64, the letters depend on how many bytes come before the secret.
        for (qsizetype skipped = 0; skipped < 3 && secret.size() <= longest_encoded; ++skipped) {
            const QByteArray bytes = secret.toUtf8().mid(skipped);
            visit_fragments(Skeleton(bytes.left(bytes.size() / 3 * 3).toBase64(), false).letters, mark);
        }
        const bool is_short = letters.size() >= shortest && letters.size() < telling;
        for (qsizetype at = -1; is_short && (at = skeleton.letters.indexOf(letters, at + 1)) >= 0;) {
            if (skeleton.starts_word(at) && skeleton.starts_word(at + letters.size())) {
                hide_letters(at, letters.size());
            }
        }
        for (const QString& form : {secret, QString(QUrl::toPercentEncoding(secret))}) {
            const bool has_more_than_letters = secret.size() >= shortest && secret.size() > letters.size();
            for (qsizetype at = -1; has_more_than_letters && (at = text.indexOf(form, at + 1)) >= 0;) {
                hide(hidden, at, at + form.size());
            }
        }
    }
    visit_fragments(skeleton.letters, [&](quint64 fragment, qsizetype first) {
        if (is_telling[fragment]) {
            hide_letters(first, telling);
        }
    });
    return with_masks(text, hidden);
}

QString masked(const QString& text, const QStringList& secrets) {
    // A placeholder tells nothing, except one that stands for a secret of a stored plan.
    static const QRegularExpression stored_secret(R"(\$\{env:KNEEPOINT_\w+\})");
    static const QRegularExpression placeholder(R"(\$\{[^{}]*\})");
    const QString shown = well_formed(text).replace(stored_secret, mask);
    std::vector<bool> hidden(shown.size());
    for (const FoundSecret& secret : find_secrets(shown)) {
        hide(hidden, secret.from, secret.to);
    }
    for (const auto& match : placeholder.globalMatch(shown)) {
        std::fill_n(hidden.begin() + match.capturedStart(), match.capturedLength(), false);
    }
    static const QRegularExpression masks("(?:•••)+");
    return without(with_masks(shown, hidden), secrets).replace(masks, mask);
}

QString shareable(const QString& text, const QStringList& secrets) {
    const QString shown = masked(text, secrets);
    std::vector<bool> hidden(shown.size());
    visit_private_values(shown, [&](qsizetype from, qsizetype to) { hide(hidden, from, to); });
    return with_masks(shown, hidden);
}

QString shareable_response(const QString& text, QStringList secrets) {
    const qsizetype head_size = text.contains("\n\n") ? text.indexOf("\n\n") : text.size();
    QStringList lines = text.left(head_size).split('\n');
    QStringList hidden_values;
    for (QString& line : std::span(lines.begin(), lines.end()).subspan(1)) {
        const QString name = line.section(':', 0, 0);
        const QString value = line.section(':', 1).trimmed();
        if (name.compare("Location", Qt::CaseInsensitive) == 0) {
            hidden_values << private_parts_of_location(value);
            line = name + ": " + shareable(value, secrets + hidden_values);
        } else if (name.compare("Set-Cookie", Qt::CaseInsensitive) == 0) {
            hidden_values << value.section(';', 0, 0).section('=', 1);
            line = name + ": " + (value.contains('=') ? value.section('=', 0, 0) + '=' : QString()) + mask;
        } else if (is_harmless_header(name)) {
            line = name + ": " + without(value, secrets);
        } else {
            hidden_values << (is_secret(name, value) ? value : QString());
            line = name + ": " + mask;
        }
    }
    secrets << hidden_values;
    lines.first() =
        lines.first().section(' ', 0, 1) + (' ' + shareable(lines.first().section(' ', 2), secrets));
    static const QRegularExpression address(
        R"((?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]++|"e-?mail"\s*:\s*"\K[^"]++)",
        QRegularExpression::CaseInsensitiveOption);
    return (lines.first().trimmed() + '\n' + lines.mid(1).join('\n')).trimmed() +
           shareable(text.mid(head_size), secrets).replace(address, mask);
}

QStringList credentials_in(const QString& value) {
    static const QRegularExpression framing(R"(^(Bearer|Basic|Token|Digest) +|(^|;)\s*[\w.-]+=(?=[^=]))",
                                            QRegularExpression::CaseInsensitiveOption);
    return value.trimmed().split(framing, Qt::SkipEmptyParts);
}

bool is_harmless_header(const QString& name) {
    static const QRegularExpression harmless(
        "^(accept(-\\w+)?|age|allow|cache-control|connection|content-(type|length|encoding|language|range)|"
        "date|expires|grpc-(status|timeout)|host|upgrade"
        "|keep-alive|last-modified|pragma|range|retry-after|server|te|transfer-encoding|user-agent|vary|via|("
        "x-)?rate-?limit(-\\w+)*"
        "|x-(cache|content-type-options|frame-options|powered-by|requested-with)|sec-(fetch|ch)-[\\w-]+)$",
        QRegularExpression::CaseInsensitiveOption);
    return name.contains(harmless);
}

QStringList private_values_in(const QString& url) {
    QStringList values;
    visit_private_values(url, [&](qsizetype from, qsizetype to) { values << url.mid(from, to - from); });
    return values;
}

} // namespace kneepoint
