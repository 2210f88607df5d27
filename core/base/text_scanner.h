#pragma once

#include "core/base/result.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

/// A position in a short text, for a recursive parser. The first fault is kept, and the text then seems to
/// have ended, so the parser unwinds with no check after each call.
class TextScanner {
public:
    explicit TextScanner(QString text)
        : text_(std::move(text)), is_unicode_(QStringView(text_).isValidUtf16()) {}

    QStringView text() const { return text_; }
    qsizetype position() const { return position_; }
    void move_to(qsizetype position) { position_ = position; }
    bool at_end() const { return !fault_.isEmpty() || position_ >= text_.size(); }
    bool at_quote() const { return peek() == '"' || peek() == '\''; }
    QChar peek() const { return at_end() ? QChar() : text_[position_]; }
    QChar next() { return at_end() ? QChar() : text_[position_++]; }

    bool take(QStringView word) {
        const bool is_next = !at_end() && text().mid(position_).startsWith(word);
        position_ += is_next ? word.size() : 0;
        return is_next;
    }

    /// What the pattern matches here, which is empty if it does not match.
    QString take(const QRegularExpression& pattern) {
        if (at_end() || !is_unicode_) {
            return {};
        }
        const QString taken = pattern
                                  .match(text_, position_, QRegularExpression::NormalMatch,
                                         QRegularExpression::AnchorAtOffsetMatchOption |
                                             QRegularExpression::DontCheckSubjectStringMatchOption)
                                  .captured();
        position_ += taken.size();
        return taken;
    }

    void skip_spaces() {
        while (QStringView(u" \t\n\r").contains(peek())) {
            ++position_;
        }
    }

    bool take_after_spaces(QStringView word) {
        skip_spaces();
        return take(word);
    }

    void expect(QStringView word) {
        if (!take_after_spaces(word)) {
            fail(QObject::tr("write \"%1\" here").arg(word));
        }
    }

    void fail(const QString& advice) { fail_at(position_, advice); }
    void fail_at(qsizetype position, const QString& advice) {
        if (fault_.isEmpty()) {
            fault_ = QObject::tr("At character %1, %2.").arg(QString::number(position + 1), advice);
        }
    }

    /// The value, or the first fault. `language` is as in "a JSON path".
    template <typename T>
    Result<T> result(T value, const QString& language) const {
        if (!fault_.isEmpty()) {
            return bad_input(QObject::tr("\"%1\" is not %2 that Kneepoint reads. %3")
                                 .arg(text_.left(60), language, fault_));
        }
        return value;
    }

private:
    QString text_;
    bool is_unicode_;
    qsizetype position_ = 0;
    QString fault_;
};

} // namespace kneepoint
