#include "core/engine/pattern.h"

namespace kneepoint {

// PCRE2 reads these options from the start of a pattern. The heap's limit is in KB.
Pattern::Pattern(const QString& expression)
    : compiled_(expression), interpreted_("(*NO_JIT)(*LIMIT_HEAP=262144)" + expression) {}

QRegularExpressionMatch Pattern::match(const QString& text, qsizetype from) const {
    const auto search = [&](const QRegularExpression& form) {
        return form.match(text, from, QRegularExpression::NormalMatch,
                          from > 0 ? QRegularExpression::DontCheckSubjectStringMatchOption
                                   : QRegularExpression::NoMatchOption);
    };
    // Qt gives compiled patterns a stack of 512 KB, which (.|\n)* uses up on a text of 20 KB.
    const QRegularExpressionMatch match = search(compiled_);
    return match.isValid() ? match : search(interpreted_);
}

} // namespace kneepoint
