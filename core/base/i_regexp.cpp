#include "core/base/i_regexp.h"

#include <array>

namespace kneepoint {
namespace {

constexpr std::array pcre_match_limits{1'000, 30'000, 1'000'000, 10'000'000};

/// The pattern in PCRE's syntax, or nothing if it is not an I-Regexp.
std::optional<QString> i_regexp_as_pcre(const QString& pattern) {
    static const QRegularExpression token(R"re((?x)
        (?(DEFINE)
          (?<escape> \\[-()*+.?\[\\\]^nrt{|}] )
          (?<category> \\[pP]\{(?:L[lmotu]?|M[cen]?|N[dlo]?|P[c-fios]?|Z[lps]?|S[ckmo]?|C[cfno]?)\} )
          (?<letter> [^-\[\\\]] | (?&escape) )
          (?<item> (?&letter)(?:-(?&letter))? | (?&category) ) )
        \G(?: [(|] |
          (?<atom> [^(*+?\[\\\]{|}] | (?&escape) | (?&category) | \[\^?+(?:-|(?&item))(?&item)*+-?\] )
          (?<repeat> [*+?] | \{[0-9]+(?:,[0-9]*)?\} )? ))re");
    QString pcre;
    qsizetype end = 0;
    int depth = 0;
    for (const auto& match : token.globalMatch(pattern)) {
        end = match.capturedEnd();
        const QString atom = match.captured("atom");
        if (match.captured() == "(") {
            ++depth;
            pcre += "(?:";
        } else if (atom == ")" && --depth < 0) {
            return std::nullopt;
        } else if (atom == ".") {
            pcre += "[^\\n\\r]" + match.captured("repeat");
        } else if (atom == "^" || atom == "$") {
            pcre += (atom == "^" ? "(?:\\A)" : "(?:\\z)") + match.captured("repeat");
        } else if (atom.startsWith("[:") || atom.startsWith("[.") || atom.startsWith("[=")) {
            // PCRE would take these for POSIX classes.
            pcre += "[\\" + match.captured().mid(1);
        } else {
            pcre += match.captured();
        }
    }
    return end == pattern.size() && depth == 0 ? std::optional(pcre) : std::nullopt;
}

} // namespace

IRegexp::IRegexp(const QString& pattern, Extent extent) {
    const auto pcre = i_regexp_as_pcre(pattern);
    if (!pcre) {
        return;
    }
    // A search is anchored too, because PCRE's limit would start anew at each position.
    const QString anchored =
        extent == Extent::WholeText ? "\\A(?:" + *pcre + ")\\z" : "\\A(?s:.*?)(?:" + *pcre + ')';
    for (const int limit : pcre_match_limits) {
        attempts_.emplace_back(QString("(*LIMIT_MATCH=%1)").arg(limit) + anchored);
    }
    if (!attempts_.front().isValid()) {
        attempts_.clear();
    }
}

std::optional<bool> IRegexp::matches(const QString& text, qint64& steps_left) const {
    if (attempts_.empty()) {
        return false;
    }
    for (std::size_t i = 0; i < attempts_.size() && steps_left >= 0; ++i) {
        // A step of a search takes about as long as ten of PCRE's.
        steps_left -= (pcre_match_limits[i] + text.size()) / 10;
        if (const auto match = attempts_[i].match(text); match.isValid()) {
            return match.hasMatch();
        }
    }
    return std::nullopt;
}

} // namespace kneepoint
